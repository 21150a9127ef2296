"""Every struct, enum and function that the package declares is as the C headers have it."""

import ctypes
import importlib
import pkgutil
import re
import subprocess

import hpgc
from hpgc._library import Enum, Struct, signatures

for module in pkgutil.walk_packages(hpgc.__path__, "hpgc."):
    importlib.import_module(module.name)

STRUCTS = Struct.__subclasses__()
# ctypes makes a twin of each in the other byte order.
ENUMS = [enum for enum in Enum.__subclasses__() if not enum.__name__.endswith(("_be", "_le"))]

# Spells a C++ type as `spelling` does a ctypes one.
PRELUDE = """
#include <hpgc/hpgc.h>
#include <cstdio>
#include <string>
#include <type_traits>
using namespace std;
template <class T> struct named { static string name() { return "?"; } };
template <class T> string spell();
template <class R, class... A> string signature(R (*)(A...))
{
    return (spell<R>() + ... + (" " + spell<A>()));
}
template <class T> string spell()
{
    using U = remove_cv_t<T>;
    if constexpr (is_void_v<U>) return "void";
    else if constexpr (is_array_v<U>)
        return spell<remove_extent_t<U>>() + "[" + to_string(extent_v<U>) + "]";
    else if constexpr (is_pointer_v<U>) {
        using P = remove_cv_t<remove_pointer_t<U>>;
        if constexpr (is_function_v<P>) return "(" + signature(U()) + ")";
        else return named<P>::name() == "?" ? "*" : named<P>::name() + "*";
    }
    else if constexpr (is_class_v<U> || is_enum_v<U>) return named<U>::name();
    else if constexpr (is_same_v<U, char>) return "char";
    else return (is_floating_point_v<U> ? "f" : is_signed_v<U> ? "i" : "u") + to_string(sizeof(U));
}
"""


def spelling(kind):
    if kind is None:
        return "void"
    if issubclass(kind, Struct | Enum):
        return kind.__name__
    if issubclass(kind, ctypes.Array):
        return f"{spelling(kind._type_)}[{kind._length_}]"
    if issubclass(kind, ctypes._CFuncPtr):
        return f"({' '.join(map(spelling, (kind._restype_, *kind._argtypes_)))})"
    if issubclass(kind, ctypes._Pointer):
        return f"{kind._type_.__name__}*" if issubclass(kind._type_, Struct | Enum) else "*"
    if kind._type_ in "PzOc":
        return "char" if kind._type_ == "c" else "*"
    letter = "f" if kind._type_ in "fd" else "i" if kind._type_.islower() else "u"
    return f"{letter}{ctypes.sizeof(kind)}"


def facts():
    """Pairs of a C++ expression for a string, and what Python takes it to be."""
    for struct in STRUCTS:
        name = struct.__name__
        yield f"to_string(sizeof({name}))", str(ctypes.sizeof(struct))
        # This binding compiles only if the count of fields is right: one may hide in padding.
        fields = ", ".join(f"f{i}" for i in range(len(struct._fields_)))
        yield f'[] {{ auto [{fields}] = {name}(); return string("all"); }}()', "all"
        for field, kind in struct._fields_:
            yield f"to_string(offsetof({name}, {field}))", str(getattr(struct, field).offset)
            yield f"spell<decltype({name}::{field})>()", spelling(kind)
    for enum in ENUMS:
        for number, name in enumerate(enum.names):
            yield f"to_string({enum.prefix}{name.upper().replace('-', '_')})", str(number)
    for name, kinds in signatures.items():
        yield f"signature(decltype(&{name})())", " ".join(map(spelling, kinds))
    yield "to_string(HPGC_INFINITE)", str(hpgc.INFINITE)
    yield "to_string(HPGC_UNDECIDED)", str(hpgc.UNDECIDED)


def test_layouts_constants_and_signatures(root, scratch):
    expected = dict(facts())
    assert "to_string(offsetof(hpgc_options, progress))" in expected
    lines = [PRELUDE]
    for kind in STRUCTS + ENUMS:
        name = kind.__name__
        lines += [f'template <> string named<{name}>::name() {{ return "{name}"; }}']
    lines += ["int main() {", *(f"puts(({each}).c_str());" for each in expected), "}"]
    compiler = ["c++", "-xc++", "-std=c++17", f"-I{root}/include", "-ofacts", "-"]
    subprocess.run(compiler, input="\n".join(lines), text=True, check=True)
    printed = subprocess.check_output(["./facts"], text=True).splitlines()
    assert dict(zip(expected, printed, strict=True)) == expected


def test_no_enum_lacks_a_constant(root):
    headers = "".join(path.read_text() for path in root.glob("include/hpgc/*.h"))
    headers = re.sub(r"/\*.*?\*/", "", headers, flags=re.DOTALL)
    for enum in ENUMS:
        # A last constant with no comma after it is the count of the others.
        body = re.search(rf"enum {enum.__name__} {{(.*?)}}", headers, re.DOTALL)[1]
        assert body.count(",") == len(enum.names), enum.__name__

"""Where a cut's work goes, and how it would scale."""

from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any, ClassVar, Literal, get_args

from hpgc._library import Enum, Struct, declare, fitting
from hpgc._run import Run, Unpack, hpgc_options, hpgc_policy, hpgc_scheduler
from hpgc.cuts import Network, hpgc_cut, hpgc_network
from hpgc.grids import Grid, hpgc_grid
from hpgc.labelling import Model, Search, hpgc_model, hpgc_search, search_of, split_search

Weight = Literal["time", "operations"]


class hpgc_weight(Enum):
    prefix = "HPGC_WEIGHT_"
    names = get_args(Weight)


class hpgc_operation(Enum):
    prefix = "HPGC_"
    names = ("read", "write", "arithmetic", "logic", "compare", "branch")


class hpgc_stage(Enum):
    prefix = "HPGC_STAGE_"
    names = ("plant", "grow", "augment", "adopt", "merge")


class hpgc_kernel_array(Enum):
    prefix = "HPGC_ARRAY_"
    names = ("residual", "excess", "tree", "parent", "depth", "queues", "topology", "fences")


class hpgc_operations(Struct):
    _fields_ = (("of", c_int64 * len(hpgc_operation.names)),)

    def unpack(self) -> dict[str, Any]:
        return dict(zip(hpgc_operation.names, self.of, strict=True))


class hpgc_traffic(Struct):
    _fields_ = (("bytes_read", c_int64), ("bytes_written", c_int64))


class hpgc_experiment(Struct):
    lengths: ClassVar = {"pes": "pe_count"}
    _fields_ = (
        ("pes", POINTER(c_int)),
        ("pe_count", c_int),
        ("repeat", c_int),
        ("weight", hpgc_weight),
        ("clock", c_double),
        ("frame_rate", c_double),
        ("labels", c_int),
    )


class hpgc_task_counts(Struct):
    _fields_ = (
        ("level", c_int),
        ("worker", c_int),
        ("nodes", c_int64),
        ("bytes", c_int64),
        ("operations", hpgc_operations),
    )


class hpgc_level_counts(Struct):
    _fields_ = (
        ("tasks", c_int64),
        ("working_set", c_int64),
        ("operations", hpgc_operations),
        ("critical_operations", c_int64),
    )


class hpgc_counts(Struct):
    lengths: ClassVar = {"tasks": "task_count", "levels": "level_count", "workers": "worker_count"}
    _fields_ = (
        ("scheduler", hpgc_scheduler),
        ("operations", hpgc_operations),
        ("stages", hpgc_operations * len(hpgc_stage.names)),
        ("traffic", hpgc_traffic * len(hpgc_kernel_array.names)),
        ("serial_operations", c_int64),
        ("critical_operations", c_int64),
        ("task_count", c_int),
        ("level_count", c_int),
        ("worker_count", c_int),
        ("tasks", POINTER(hpgc_task_counts)),
        ("levels", POINTER(hpgc_level_counts)),
        ("workers", POINTER(hpgc_operations)),
    )

    def unpack(self) -> dict[str, Any]:
        fields = super().unpack()
        for name, keys in (("stages", hpgc_stage.names), ("traffic", hpgc_kernel_array.names)):
            fields[name] = dict(zip(keys, fields[name], strict=True))
        return fields


class hpgc_timing(Struct):
    _fields_ = (("seconds", c_double), ("spread", c_double), ("runs", c_int))


class hpgc_scaling(Struct):
    lengths: ClassVar = {"cpus": "pes"}
    _fields_ = (
        ("pes", c_int),
        ("modelled", c_bool),
        ("time", hpgc_timing),
        ("cpus", POINTER(c_int)),
        ("speedup", c_double),
        ("over_serial", c_double),
        ("model_seconds", c_double),
        ("model_speedup", c_double),
        ("path_operations", c_int64),
        ("cycles_per_task", c_double),
    )

    def unpack(self) -> dict[str, Any]:
        return {"pes": self.pes} | super().unpack()


class hpgc_phase(Struct):
    _fields_ = (("name", c_char * 32), ("tasks", c_int64), ("seconds", c_double))


class hpgc_span(Struct):
    _fields_ = (("start", c_double), ("end", c_double), ("worker", c_int), ("phase", c_int))


class hpgc_timeline(Struct):
    lengths: ClassVar = {"spans": "span_count"}
    _fields_ = (
        ("pes", c_int),
        ("modelled", c_bool),
        ("unit", hpgc_weight),
        ("length", c_double),
        ("span_count", c_int64),
        ("spans", POINTER(hpgc_span)),
    )


class hpgc_move_counts(Struct):
    _fields_ = (
        ("cycle", c_int),
        ("label", c_int),
        ("taken", c_int64),
        ("operations", hpgc_operations),
    )


class hpgc_profile(Struct):
    lengths: ClassVar = {
        "moves": "move_count",
        "scaling": "scaling_count",
        "phases": "phase_count",
        "timelines": "timeline_count",
    }
    _fields_ = (
        ("experiment", hpgc_experiment),
        ("policy", hpgc_policy),
        ("nodes", c_int64),
        ("cut", hpgc_cut),
        ("counts", hpgc_counts),
        ("move_count", c_int),
        ("moves", POINTER(hpgc_move_counts)),
        ("caches", c_size_t * 3),
        ("serial", hpgc_timing),
        ("one_pe", hpgc_timing),
        ("most_threads", hpgc_timing),
        ("unshared_seconds", c_double),
        ("critical_seconds", c_double),
        ("scaling_count", c_int),
        ("phase_count", c_int),
        ("timeline_count", c_int),
        ("scaling", POINTER(hpgc_scaling)),
        ("phases", POINTER(hpgc_phase)),
        ("timelines", hpgc_timeline * 2),
    )


_OUT = (hpgc_options, hpgc_experiment, c_void_p)
_profile_grid = declare("hpgc_profile_grid", hpgc_grid, *_OUT)
_profile_network = declare("hpgc_profile_network", hpgc_network, *_OUT)
_profile_model = declare("hpgc_profile_model", hpgc_model, hpgc_search, *_OUT)
_free = declare("hpgc_profile_free", hpgc_profile, result=None)


def profile(
    problem: Grid | Network | Model,
    *,
    pes: Sequence[int] = (),
    repeat: int | None = None,
    weight: Weight = "time",
    clock: float | None = None,
    frame_rate: float | None = None,
    labels: int | None = None,
    **search: Unpack[Search],
) -> dict[str, Any]:
    """Solves a problem several times, counting, timing and recording.

    Returns the fields of `hpgc_profile` in hpgc/profile.h as dictionaries, lists and numbers.

    pes: the counts of processing elements to report on; by default 1, 2, 4 and so on to 64. Those
        beyond the machine's CPUs are modelled, and marked so.
    repeat: runs for each time.
    weight: what a task weighs in the model.
    clock, frame_rate, labels: hertz, frames a second and cuts a frame, for the cycle budget.
    search: Options and, for a Model, the arguments of `label`.
    """
    if not isinstance(problem, Grid | Network | Model):
        raise TypeError(f"a Grid, Network or Model is needed, not {type(problem).__name__}")
    experiment = hpgc_experiment(
        repeat=repeat, weight=weight, clock=clock, frame_rate=frame_rate, labels=labels
    )
    if len(pes):
        experiment.pes = (c_int * len(pes))(*(fitting(c_int, each, "pes") for each in pes))
        experiment.pe_count = len(pes)
    fields, options = split_search(search) if isinstance(problem, Model) else ({}, search)
    found = POINTER(hpgc_profile)()
    try:
        with Run(options) as run:
            out = run.options, experiment, byref(found)
            if isinstance(problem, Model):
                _profile_model(problem.struct(run), search_of(problem, run, fields), *out)
            elif isinstance(problem, Grid):
                _profile_grid(problem.struct, *out)
            else:
                _profile_network(problem.struct, *out)
        return found.contents.unpack() | {"cut": found.contents.cut.report(problem.real)}
    finally:
        _free(found)

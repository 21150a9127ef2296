#compdef hpgc
# Zsh completion for hpgc: commands and options as --help lists them, and otherwise files.

local hpgc=${~words[1]}
local -a choices
if ((CURRENT == 2)); then
    choices=(${(f)"$($hpgc --help | sed -nE 's/^  ([a-z][^ ]*) +/\1:/p')"})
    _describe command choices
elif [[ $words[CURRENT] == -* ]]; then
    choices=(${(f)"$($hpgc $words[2] --help 2>/dev/null |
        sed -nE 's/^(  -., |      )(--[^ ]+)( [A-Z][^ a-z]* )? */\2:/p')"})
    _describe option choices
else
    _files
fi

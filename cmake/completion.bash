# Bash completion for hpgc: commands and options as --help lists them, and otherwise files.

_hpgc() {
    local hpgc=${1/#\~\//$HOME/} word=$2 choices
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$hpgc" --help | sed -nE 's/^  ([a-z][^ ]*).*/\1/p')"
    elif [[ $word == -* ]]; then
        choices=$("$hpgc" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -nE 's/^(  -., |      )(--[^ ]+).*/\2/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _hpgc hpgc

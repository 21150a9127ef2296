# Writes hpgc(1) from what `hpgc --help` and each `hpgc COMMAND --help` print.
# Usage: awk -v hpgc=PROGRAM -v version=VERSION -f man-page.awk

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

# Fills `lines` and returns their number.
function read_help(words, lines,    command, count, line) {
    command = "\"" hpgc "\" " words " --help"
    while ((command | getline line) > 0)
        lines[++count] = line
    if (close(command) != 0 || !count)
        exit 1
    return count
}

# An option's names and argument are followed by its description, on this line or the next.
function print_option(line) {
    sub(/^ +/, "", line)
    match(line, /^(-., )?--[^ ]+( [A-Z][^ a-z]*( |$))?/)
    print ".TP\n.B " escaped(substr(line, 1, RLENGTH))
    print_text(substr(line, RLENGTH + 1))
}

function print_text(line) {
    sub(/^ +/, "", line)
    if (line != "")
        print escaped(line)
}

function print_command(name,    lines, count, i, line, in_options) {
    count = read_help(name, lines)
    sub(/^Usage: /, "", lines[1])
    print ".SH \"HPGC " toupper(name) "\"\n.B " escaped(lines[1]) "\n.PP"
    for (i = 2; i <= count; i++) {
        line = lines[i]
        if (line ~ /^(  -., |      )--[a-z]/) {
            in_options = 1
            print_option(line)
        } else if (line == "") {
            in_options = 0
            print ".PP"
        } else if (line ~ /^( |Example)/ && !in_options) {
            print ".nf\n" escaped(line) "\n.fi"
        } else {
            print_text(line)
        }
    }
}

BEGIN {
    count = read_help("", overview)
    print ".TH HPGC 1 \"\" \"hpgc " version "\" \"User Commands\"\n.nh\n.ad l"
    summary = tolower(overview[2])
    sub(/\.$/, "", summary)
    print ".SH NAME\nhpgc \\- " summary
    sub(/^Usage: /, "", overview[1])
    print ".SH SYNOPSIS\n.B " escaped(overview[1]) "\n.SH COMMANDS"
    for (i = 3; i <= count; i++) {
        if (match(overview[i], /^  [a-z][^ ]*/)) {
            names[++commands] = substr(overview[i], 3, RLENGTH - 2)
            print ".TP\n.B " escaped(names[commands])
            print_text(substr(overview[i], RLENGTH + 1))
        }
    }
    for (i = 1; i <= commands; i++)
        print_command(names[i])
    print ".SH \"EXIT STATUS\"\n0 on success, 1 after an error, and 2 for wrong usage."
    print ".SH \"SEE ALSO\"\nThe manual, in\n.I share/doc/hpgc\nunder the prefix of the installation."
}

/* The text of Netpbm's formats: words between white space, and comments from # to a line's end. */
#ifndef HPGC_FORMATS_WORDS_H
#define HPGC_FORMATS_WORDS_H

#include <string.h>

#include "formats/input.h"

typedef struct words {
    const char *at, *end;
    int kind; /* the character after the first P, or 0 */
} words;

INLINE bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

INLINE bool word_ends(const words *text)
{
    return text->at == text->end || is_space(*text->at) || *text->at == '#';
}

INLINE void skip_comment(words *text)
{
    if (text->at < text->end && *text->at == '#')
        while (text->at < text->end && *text->at != '\n' && *text->at != '\r')
            text->at++;
}

/* False if there is none left. */
INLINE bool find_word(words *text)
{
    for (skip_comment(text); text->at < text->end && is_space(*text->at); skip_comment(text))
        text->at++;
    return text->at < text->end;
}

/* The words after the magic, if that is P and one of `kinds`. */
INLINE words words_of(const input *file, const char *kinds)
{
    words text = {text_of_input(file), file->bytes + file->size};
    if (find_word(&text) && text.end - text.at > 2 && *text.at == 'P' &&
        strchr(kinds, text.at[1])) {
        text.at += 2;
        text.kind = word_ends(&text) ? text.at[-1] : 0;
    }
    return text;
}

/* -1 unless the next word is a whole number of at most 18 digits. */
INLINE int64_t next_count(words *text)
{
    if (!find_word(text))
        return -1;
    int64_t count = 0;
    for (int digits = 0; !word_ends(text); digits++, text->at++) {
        if (*text->at < '0' || *text->at > '9' || digits == 18)
            return -1;
        count = 10 * count + (*text->at - '0');
    }
    return count;
}

/* Where `bytes` of binary data start: after one white space, or CRLF if the size says so. */
INLINE size_t binary_offset(words *text, const input *file, size_t bytes)
{
    skip_comment(text);
    const bool crlf =
        (size_t)(text->end - text->at) == bytes + 2 && memcmp(text->at, "\r\n", 2) == 0;
    return (size_t)(text->at - file->bytes) + 1 + crlf;
}

#endif

#define _POSIX_C_SOURCE 200809L

#include "vectors/step.h"

#include "support/require.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void *vector_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory) abort();
    return memory;
}

static vector_value parse_text(const char *word) {
    const char *star = strchr(word, '*');
    size_t length = star ? (size_t)(star - word) : strlen(word);
    size_t times = star ? strtoul(star + 1, NULL, 10) : 1;
    vector_value value = {.kind = VALUE_TEXT, .text = vector_allocate(length * times + 1, 1)};
    for (; times > 0; times--) {
        for (size_t i = 0; i < length; i++) {
            if (word[i] == '%') {
                char digits[] = {word[i + 1], word[i + 2], '\0'};
                value.text[value.size++] = (char)strtoul(digits, NULL, 16);
                i += 2;
            } else if (word[i] != '"') {
                value.text[value.size++] = word[i];
            }
        }
    }
    return value;
}

static vector_value parse_field(const char *word) {
    if (word[0] == '~') {
        double decimals = (double)strlen(strchr(word, '.') + 1);
        return (vector_value){
            .kind = VALUE_REAL, .real = strtod(word + 1, NULL), .tolerance = pow(10, -decimals)};
    }
    bool is_number = word[0] == '-' || isdigit((unsigned char)word[0]) ||
                     strcmp(word, "inf") == 0 || strcmp(word, "nan") == 0;
    if (!is_number) return parse_text(word);
    if (word[strspn(word, "-0123456789")])
        return (vector_value){.kind = VALUE_REAL, .real = strtod(word, NULL)};
    return (vector_value){
        .kind = VALUE_INTEGER, .integer = strtoll(word, NULL, 10), .real = strtod(word, NULL)};
}

static vector_value parse_value(char *word) {
    char *bar = strchr(word, '|');
    if (!bar) return parse_field(word);
    *bar = '\0';
    vector_value value = parse_field(word);
    value.next_field = vector_allocate(1, sizeof value);
    *value.next_field = parse_value(bar + 1);
    return value;
}

static void append_values(vector_values *values, char *word, const char *separators) {
    char *rest;
    for (char *part = strtok_r(word, separators, &rest); part;
         part = strtok_r(NULL, separators, &rest)) {
        vector_value *items = realloc(values->items, (values->count + 1) * sizeof *items);
        if (!items) abort();
        values->items = items;
        values->items[values->count++] = parse_value(part);
    }
}

static void append_option(vector_step *step, char *word) {
    if (step->option_count == VECTOR_MAX_OPTIONS) abort();
    vector_option *option = &step->options[step->option_count++];
    char *equals = strchr(word, '=');
    option->name = word;
    if (!equals) return;
    *equals = '\0';
    append_values(&option->values, equals + 1, ",");
}

vector_step vector_parse_step(const char *line) {
    size_t length = strcspn(line, "#");
    vector_step step = {.words = memcpy(must_allocate(length + 1), line, length)};
    bool in_answer = false;
    char *rest;
    step.call = strtok_r(step.words, " ", &rest);
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        if (strcmp(word, "=") == 0) {
            step.into = step.call;
            step.call = strtok_r(NULL, " ", &rest);
        } else if (strcmp(word, "->") == 0) {
            in_answer = true;
        } else if (strncmp(word, "--", 2) == 0) {
            append_option(&step, word + 2);
        } else if (strcmp(word, "(empty)") != 0) {
            append_values(in_answer ? &step.answer : &step.arguments, word, in_answer ? ",|" : ",");
        }
    }
    return step;
}

static void free_value(vector_value *value) {
    if (value->next_field) free_value(value->next_field);
    free(value->next_field);
    free(value->text);
}

static void free_values(vector_values *values) {
    for (size_t i = 0; i < values->count; i++) free_value(&values->items[i]);
    free(values->items);
}

void vector_free_step(vector_step *step) {
    for (size_t i = 0; i < step->option_count; i++) free_values(&step->options[i].values);
    free_values(&step->arguments);
    free_values(&step->answer);
    free(step->words);
}

const vector_values *vector_find_option(const vector_step *step, const char *name) {
    for (size_t i = 0; i < step->option_count; i++)
        if (strcmp(step->options[i].name, name) == 0) return &step->options[i].values;
    return NULL;
}

/* The names under which engine/test_memory.c uses the choice stream and the validity check. */
#ifndef TAPE_H
#define TAPE_H

#include "support/choices.h"

#define tape choice_stream
#define tape_below choose_below
#define tape_of_seed choices_of_seed
#define require_sound require_valid

#endif

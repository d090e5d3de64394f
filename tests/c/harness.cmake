# What the suite shares with the fuzzers.
set(harness_sources
  driver/draw.c driver/draw_members.c driver/draw_scores.c driver/driver.c driver/finds.c
  driver/geo.c driver/reads.c driver/results.c driver/writes.c
  model/algebra.c model/geo.c model/format.c model/match.c model/model.c model/values.c
  support/entropy.c support/forged_cursor.c support/heap.c support/require.c
  support/sets.c support/choices.c)
list(TRANSFORM harness_sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)

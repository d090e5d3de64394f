# What the suite shares with the fuzzers.
file(GLOB harness_sources CONFIGURE_DEPENDS
  ${CMAKE_CURRENT_LIST_DIR}/driver/*.c ${CMAKE_CURRENT_LIST_DIR}/model/*.c
  ${CMAKE_CURRENT_LIST_DIR}/support/*.c)

#pragma once

#include <gtest/gtest.h>

#include <string>

/// Expects `statement` to throw an `Error` whose message contains `words`.
#define EXPECT_REFUSED(statement, Error, words)                                                         \
  try {                                                                                                 \
    statement;                                                                                          \
    ADD_FAILURE() << #statement " did not throw";                                                       \
  } catch (const Error& error) {                                                                        \
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << "it said: " << error.what(); \
  }

#include "support/clock.h"

#include <doctest/doctest.h>

namespace bunraku {

TEST_CASE("times are read with their zone") {
  CHECK(parse_time("1970-01-01 02:00:10.5 +02:00") == 10);
  CHECK(parse_time("1970-01-01T00:01:00Z") == 60);
  CHECK(parse_time("1970-01-02 00:00:00 UTC") == 86400);
  CHECK_FALSE(parse_time("yesterday").has_value());
}

TEST_CASE("times are read in any zone") {
  for (const char* time : {"2023-11-14T22:13:20Z", "2023-11-14 22:13:20 UTC", "2023-11-14T17:13:20.000-05:00",
                           "2023-11-15T03:43:20+0530"}) {
    CHECK(parse_iso_time(time) == 1'700'000'000'000);
  }
  for (const char* time :
       {"", "soon", "2023-13-01", "2023-02-29", "2023-04-31", "2023-11-14T25:00:00Z", "2023-11-14T22:13:20Zx"})
    CHECK(!parse_iso_time(time));
}

TEST_CASE("a time is read as it is written, on every day to 2408") {
  constexpr EpochMillis kStep = 86'400'000 + 541;
  EpochMillis time = 0;
  while (time < 160'000 * kStep && parse_iso_time(iso_time(time)) == time) time += kStep;
  CHECK(time == 160'000 * kStep);
}

TEST_CASE("an HTTP date is parsed as it is written") {
  CHECK(http_date(1'700'000'000) == "Tue, 14 Nov 2023 22:13:20 GMT");
  CHECK(parse_http_date("Tue, 14 Nov 2023 22:13:20 GMT") == 1'700'000'000);
  for (const char* header : {"", "120", "Tue, 14 Nov 2023"}) CHECK(!parse_http_date(header));
}

}  // namespace bunraku

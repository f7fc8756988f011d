#include "value/rich/calendar.h"

#include <algorithm>
#include <ctime>

#include "support/error.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"

namespace bunraku::calendar {
namespace {

struct NamedZones {
  int minutes;
  std::string_view names;
};

/// The one-word names that Ruby's date library knows.
constexpr NamedZones kZones[] = {
    {-720, "aoe dateline idlw y"},
    {-660, "nt nut samoa sst x"},
    {-600, "ahst ckt hast hawaiian hst taht w"},
    {-540, "akst alaskan gamt hadt hdt v yst"},
    {-510, "mart"},
    {-480, "akdt pacific pst u ydt"},
    {-420, "mountain mst pdt t"},
    {-360, "central cst east galt mdt mexico s"},
    {-300, "act cdt cist cot easst eastern ect est pet r"},
    {-240, "ast atlantic bot cidst clt edt fkt gyt q vet"},
    {-210, "newfoundland"},
    {-180, "adt art brt clst fkst gft greenland p pmst pyst rott srt uyt warst wgt"},
    {-150, "nst"},
    {-120, "at brst fnt o pmdt uyst wgst"},
    {-90, "ndt"},
    {-60, "azores azot cvt egt n"},
    {0, "azost egst gmt greenwich ut utc wet wt z"},
    {60, "a bst cet fwt met mewt mez romance swt wat west"},
    {120, "b cat cest eet egypt fle fst gtb jerusalem mest mesz sast wast"},
    {180, "arab arabic bt c eat eest fet idt msk russian syot trt"},
    {210, "iran irst"},
    {240, "arabian azt caucasus d get kuyt msd mut ret samt sct"},
    {270, "afghanistan aft irdt"},
    {300, "aqtt azst e ekaterinburg mawt mvt orat pkt tft tjt tmt uzt yekt"},
    {330, "india ist"},
    {345, "nepal npt"},
    {360, "almt btt f iot kgt omst qyzt vost yekst"},
    {390, "cct mmt myanmar"},
    {420, "cxt davt g hovt ict krat novst novt omsst wib"},
    {480, "awst bnt cast china chot h hkt hovst irkt krast myt pht sgt taipei ulat wadt wita"},
    {525, "acwst"},
    {540, "awdt chost i irkst jst korea kst pwt tlt tokyo ulast wit yakt yakutsk"},
    {570, "acst"},
    {600, "aest chst chut ddut gst k pgt tasmania vladivostok vlat yakst yapt"},
    {630, "acdt lhst"},
    {660, "aedt eadt kost l lhdt magt nct nft pont sakt sbt sret vlast vut"},
    {720, "anast anat fiji fjt gilt idle m magst mht nfdt nrt nzst nzt petst pett tvt wakt wft"},
    {765, "chast"},
    {780, "fjst nzdt phot tkt tonga tot"},
    {825, "chadt"},
    {840, "lint tost"},
};

Error unknown_zone(std::string_view zone) {
  return Error("time-zone-unknown", "'{}' is not a known time zone", zone)
      .note("give an abbreviation such as CET, an offset such as +01:00, or 'current'");
}

int named_offset(std::string_view name) {
  const std::string wanted = ascii_lower(name);
  for (const NamedZones& zones : kZones) {
    if (contains(split(zones.names, " "), wanted)) return zones.minutes * 60;
  }
  throw unknown_zone(name);
}

int small_number(std::string_view digits) { return static_cast<int>(leading_integer(digits.substr(0, 4)).value_or(0)); }

/// From "5", "0530", "053000", "5:30", "5:30:00" or "5.5".
int numeric_offset(std::string_view text) {
  if (const size_t point = text.find_first_of(".,"); point != std::string_view::npos) {
    // Ruby ignores minutes after a fraction, as in "5.5:30".
    const std::string_view fraction = text.substr(0, text.find(':')).substr(point + 1);
    const std::string thousandths = (std::string(fraction) + "00").substr(0, 3);
    return small_number(text.substr(0, point)) * 3600 + small_number(thousandths) * 36 / 10;
  }
  std::vector<std::string_view> fields = split(text, ":");
  if (fields.size() == 1) {
    const size_t first = 2 - text.size() % 2;
    fields = {text.substr(0, first), text.substr(first, 2), text.substr(std::min(first + 2, text.size()), 2)};
  }
  fields.resize(3);
  return small_number(fields[0]) * 3600 + small_number(fields[1]) * 60 + small_number(fields[2]);
}

}  // namespace

Nanoseconds checked(Nanoseconds count) {
  constexpr Nanoseconds kLargest = INT64_MAX * kNanosecondsPerSecond;
  if (count > kLargest || count < -kLargest)
    throw Error("time-out-of-range", "the time is too large to count in seconds");
  return count;
}

std::string_view expansion_of(char directive) {
  switch (directive) {
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case 'D':
    case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'R': return "%H:%M";
    case 'r': return "%I:%M:%S %p";
    case 'T':
    case 'X': return "%H:%M:%S";
    case 'v': return "%e-%^b-%Y";
    default: return "";
  }
}

std::optional<int> read_zone(std::string_view& text) {
  const Regex& zone = Regex::get(R"(\A(?:(?:gmt|utc?)?([-+])(\d+(?:[,.:]\d+(?::\d+)?)?))"
                                 R"(|([a-z]+)(?:\s+standard\s+time|(\s+daylight\s+time|\sdst))?\b))",
                                 Regex::kIgnoreCase);
  const std::optional<Match> match = zone.search(text);
  if (!match) return std::nullopt;
  text = match->after();
  if (const auto name = match->group(3)) return named_offset(*name) + (match->group(4) ? 3600 : 0);
  return numeric_offset(match->group(2).value_or("0")) * (match->group(1) == "-" ? -1 : 1);
}

int zone_offset(std::string_view zone) {
  if (equals_ignoring_case(zone, "current")) {
    const time_t now = time(nullptr);
    tm local{};
    localtime_r(&now, &local);
    return static_cast<int>(local.tm_gmtoff);
  }
  std::string_view rest = zone;
  const std::optional<int> offset = read_zone(rest);
  if (!offset) throw unknown_zone(zone);
  return *offset;
}

}  // namespace bunraku::calendar

#include "preview/reach/records.h"

#include "support/packing.h"
#include "support/ranges.h"

namespace bunraku::preview {
namespace {

constexpr std::string_view kRecordsFormat = "bunraku preview records 1\n";
constexpr unsigned kMoreBytes = 0x80;

/// Seven bits to a byte, the lowest first.
void append_varint(std::string& out, uint32_t number) {
  for (; number >= kMoreBytes; number >>= 7) out += static_cast<char>(number | kMoreBytes);
  out += static_cast<char>(number);
}

uint32_t take_varint(std::string_view& bytes) {
  uint32_t number = 0;
  for (int shift = 0; !bytes.empty() && shift < 32; shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= (byte & ~kMoreBytes) << shift;
    if (byte < kMoreBytes) break;
  }
  return number;
}

/// The bytes are runs of consecutive numbers: how far each starts from the end of the last, and its length.
template <class Visit>
void each_run(std::string_view bytes, const Visit& visit) {
  for (uint32_t end = 0; !bytes.empty();) {
    const uint32_t first = end + take_varint(bytes);
    const uint32_t length = take_varint(bytes);
    visit(first, length);
    end = first + length;
  }
}

bool read_record(Unpacker& in, Record& record, size_t strings) {
  in.read(record.sum.members(), record.time, record.steadiness);
  for (IdList* list : {&record.own, &record.lasting, &record.result}) {
    std::optional<IdList> read = IdList::from_bytes(in.text(), strings);
    if (!read) return false;
    *list = std::move(*read);
  }
  return true;
}

}  // namespace

uint32_t StringTable::add(std::string_view text) {
  if (const uint32_t* id = find_value(ids_, text)) return *id;
  const auto id = static_cast<uint32_t>(strings_.size());
  ids_.emplace(strings_.emplace_back(text), id);
  return id;
}

IdList::IdList(const std::vector<uint32_t>& ids) {
  uint32_t end = 0;
  for (size_t at = 0; at < ids.size();) {
    uint32_t length = 1;
    while (at + length < ids.size() && ids[at + length] == ids[at] + length) ++length;
    append_varint(bytes_, ids[at] - end);
    append_varint(bytes_, length);
    end = ids[at] + length;
    at += length;
  }
}

std::optional<IdList> IdList::from_bytes(std::string_view bytes, size_t limit) {
  bool fits = true;
  each_run(bytes, [&](uint64_t first, uint64_t length) { fits = fits && first + length <= limit; });
  if (!fits) return std::nullopt;
  IdList list;
  list.bytes_ = bytes;
  return list;
}

std::vector<uint32_t> IdList::ids() const {
  std::vector<uint32_t> all;
  each_run(bytes_, [&](uint32_t first, uint32_t length) {
    for (uint32_t offset = 0; offset < length; ++offset) all.push_back(first + offset);
  });
  return all;
}

Records Records::from_bytes(std::string_view bytes, int64_t time) {
  if (!bytes.starts_with(kRecordsFormat)) return {};
  return empty_on_error<Records>([&] {
    Records records;
    Unpacker in(bytes.substr(kRecordsFormat.size()));
    for (uint32_t id = 0, count = in.number(); id < count; ++id) {
      const std::string_view text = in.text();
      if (text.empty() || records.strings_.add(text) != id) return Records();
    }
    while (!in.done()) {
      std::vector<Record>& list = records.of(in.text());
      Record record;
      if (!read_record(in, record, records.strings_.size())) return Records();
      if (record.time <= time && record.time > time - kLifetimeSeconds) list.push_back(std::move(record));
    }
    return records;
  });
}

std::string Records::to_bytes() const {
  constexpr uint32_t kUnused = UINT32_MAX;
  std::vector<uint32_t> new_ids(strings_.size(), kUnused);
  for (const auto& [node, list] : by_node_) {
    for (const Record& record : list) {
      for (const IdList* used : {&record.own, &record.lasting, &record.result}) {
        for (const uint32_t id : used->ids()) new_ids[id] = 0;
      }
    }
  }
  std::string strings;
  uint32_t count = 0;
  for (uint32_t id = 0; id < new_ids.size(); ++id) {
    if (new_ids[id] == kUnused) continue;
    new_ids[id] = count++;
    pack(strings, strings_[id]);
  }
  std::string bytes = std::string(kRecordsFormat) + packed(count) + strings;
  for (const auto& [node, list] : by_node_) {
    for (const Record& record : list) {
      bytes += packed(node, record.sum.members(), record.time, record.steadiness);
      for (const IdList* used : {&record.own, &record.lasting, &record.result})
        pack(bytes, IdList(vector_of<uint32_t>(used->ids(), [&](uint32_t id) { return new_ids[id]; })).bytes());
    }
  }
  return bytes;
}

std::vector<Record>& Records::of(std::string_view node) {
  return find_or_make(by_node_, node, [] { return std::vector<Record>(); });
}

void Records::add(std::string_view node, Record record) {
  std::vector<Record>& list = of(node);
  std::erase_if(list, [&](const Record& other) { return other.sum == record.sum; });
  list.insert(list.begin(), std::move(record));
  if (list.size() > kMostForNode) list.pop_back();
}

}  // namespace bunraku::preview

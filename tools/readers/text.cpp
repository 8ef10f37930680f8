#include "readers/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <memory>

namespace ecphor::tools {
namespace {

/// Decodes `bytes` up to the first fault, and returns how many of them that took.
std::size_t decode(std::string_view bytes, std::wstring& characters) {
  thread_local const std::unique_ptr<void, int (*)(iconv_t)> decoder(iconv_open("WCHAR_T", "UTF-8"),
                                                                     iconv_close);
  characters.resize(bytes.size());
  auto* in = const_cast<char*>(bytes.data());
  auto* out = reinterpret_cast<char*>(characters.data());
  std::size_t in_left = bytes.size();
  std::size_t out_left = characters.size() * sizeof(wchar_t);
  iconv(decoder.get(), &in, &in_left, &out, &out_left);
  characters.resize(characters.size() - out_left / sizeof(wchar_t));
  return bytes.size() - in_left;
}

std::size_t valid_prefix(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](unsigned char c) { return c < 0x80; })) return bytes.size();
  std::wstring characters;
  return decode(bytes, characters);
}

}  // namespace

bool is_utf8(std::string_view bytes) { return valid_prefix(bytes) == bytes.size(); }

std::string mend_utf8(std::string_view bytes) {
  constexpr std::size_t window = 64;  // keeps the work linear however many faults there are
  std::string text;
  while (!bytes.empty()) {
    const std::size_t valid = valid_prefix(bytes.substr(0, window));
    text += valid > 0 ? bytes.substr(0, valid) : "\uFFFD";
    bytes.remove_prefix(std::max<std::size_t>(valid, 1));
  }
  return text;
}

std::wstring fold_case(std::string_view text) {
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::wstring key;
  if (decode(text, key) < text.size()) key += L'\uFFFD';
  for (wchar_t& c : key) {
    const auto wide = std::char_traits<wchar_t>::to_int_type(c);
    c = static_cast<wchar_t>(unicode != nullptr ? towlower_l(wide, unicode) : std::towlower(wide));
  }
  return key;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("{:?}{}", mend_utf8(text.substr(0, longest)),
                     text.size() > longest ? "..." : "");
}

}  // namespace ecphor::tools

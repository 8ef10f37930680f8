// UTF-8 text, the same under every locale.
#pragma once

#include <string>
#include <string_view>

namespace ecphor::tools {

bool is_utf8(std::string_view bytes);

/// `bytes`, with U+FFFD for each one that is no part of a whole character.
std::string mend_utf8(std::string_view bytes);

/// A key that is equal for texts that differ only in case.
std::wstring fold_case(std::string_view text);

/// The start of `text`, quoted and escaped to fit in a one-line message.
std::string excerpt(std::string_view text);

}  // namespace ecphor::tools

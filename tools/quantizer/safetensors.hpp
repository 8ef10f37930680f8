// The safetensors format: an 8-byte length, a JSON header, then the tensors' bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "readers/files.hpp"

namespace ecphor::tools {

class Safetensors {
 public:
  explicit Safetensors(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Empty if it is absent.
  [[nodiscard]] std::string metadata(const std::string& key) const;

  /// A tensor of F32, F16, BF16 or F64, which must have this shape and only finite values.
  std::vector<float> take(const std::string& name, const std::vector<std::size_t>& shape);

  /// A tensor that nothing took means another architecture, which would give wrong results.
  void expect_all_taken() const;

 private:
  struct Entry {
    std::string type;
    std::vector<std::size_t> shape;
    std::size_t begin;
    std::size_t end;
  };

  std::filesystem::path path_;
  Bytes bytes_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> metadata_;
};

}  // namespace ecphor::tools

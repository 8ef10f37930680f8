#include <doctest/doctest.h>

#include <array>

#include "reading.hpp"

namespace ecphor::tools {
namespace {

std::string entry(const std::string& word, std::array<float, 2> vector) {
  return word + ' ' + std::string(reinterpret_cast<const char*>(vector.data()), sizeof vector);
}

ReadOptions asking_for(std::vector<std::string> words) {
  ReadOptions options;
  options.words = std::move(words);
  return options;
}

TEST_CASE("word vectors read the same in every form") {
  for (const std::string& file : std::vector<std::string>{
           "cat 0.5 -1\ndog 2 0.25\n",
           "2 2\ncat 0.5 -1\ndog 2 0.25",
           "2 2\r\ncat 0.5 -1 \r\ndog 2 0.25 \r\n\r\n",
           "\uFEFFcat\t0.5 -1\ndog\t2 0.25\n",
           "2 2\n" + entry("cat", {0.5, -1}) + entry("dog", {2, 0.25}),
           "2 2\n" + entry("cat", {0.5, -1}) + '\n' + entry("dog", {2, 0.25}) + '\n',
       }) {
    CAPTURE(file);
    CHECK(outcome(file) == "1 2: 0.5 -1 / 2 0.25; word: cat|dog");
  }
}

TEST_CASE("a word may hold blanks, digits or punctuation") {
  const std::vector<std::string> words = {"2010", ". . .", "\u00A0", "a\u00A0b", "route 66", "\"",
                                          "#",    ",",     "the",    "3.5",      "nan"};
  std::string file;
  for (const std::string& word : words) file += word + " 0.5 1.5\n";
  for (const std::string& form : {file, "11 2\n" + file}) {
    const Table table = table_of(form);
    CHECK(table.width() == 2);
    CHECK(table.text.at(0).cells == words);
    CHECK(table_of(form, asking_for({"route 66"})).text.at(0).cells.at(0) == "route 66");
  }
  CHECK(outcome("2 2\n10 1 2\n11 3 4\n") == "1 2: 1 2 / 3 4; word: 10|11");
}

TEST_CASE("a word cut inside a character is kept, as valid UTF-8") {
  CHECK(outcome("1 2\n" + entry("caf\xC3", {1, 2})) == "1 2: 1 2; word: caf\uFFFD");
  CHECK(outcome("1 2\ncaf\xC3 1 2\n") == "1 2: 1 2; word: caf\uFFFD");
}

TEST_CASE("words come in the order asked for, and exact case wins") {
  const std::string_view file = "france 1 1\nParis 2 2\nUS 3 3\nus 4 4\n\u00E9t\u00E9 5 5\n";
  CHECK(outcome(file, asking_for({"us", "paris", "France", "US", "\u00C9T\u00C9", "us"})) ==
        "1 2: 4 4 / 2 2 / 1 1 / 3 3 / 5 5 / 4 4; word: us|Paris|france|US|\u00E9t\u00E9|us");
  CHECK(table_of(file, asking_for({"us", "paris"})).lines == std::vector<std::size_t>{4, 2});
  CHECK(outcome("2 2\n" + entry("a", {1, 2}) + entry("b", {3, 4}), asking_for({"B"})) ==
        "1 2: 3 4; word: b");
}

TEST_CASE("absent words are listed") {
  CHECK(outcome("cat 1 2\n", asking_for({"emu", "cat", "yak"})) ==
        "data: lacks 2 of the 3 words: \"emu\", \"yak\"");
}

TEST_CASE("picking words parses no other row and stops at the last of them") {
  ReadOptions options = asking_for({"dog"});
  double share = 0;
  options.progress = [&](double now) { share = now; };
  CHECK(outcome("cat 1 2\nbad 1 x\ndog 3 4\n" + repeat("filler 1 2\n", 400'000), options) ==
        "1 2: 3 4; word: dog");
  CHECK(share > 0);
  CHECK(share < 0.5);
}

TEST_CASE("damaged word vectors are refused with the place and the cause") {
  CHECK(outcome("a 0.1 0.2\nb 0.3 0.x\nc 0.5 0.6\n") == Contains("line 2: column 2: \"0.x\""));
  CHECK(outcome("a 0.1 0.2\nb 0.3\nc 0.5 0.6\n") == Contains("line 2: \"b\" has 1 numbers"));
  CHECK(outcome("a 0.1 0.2\nb 0.3 0.4 0.5\nc 0.5 0.6\n") ==
        Contains("line 2: \"b\" has 3 numbers"));
  CHECK(outcome("3 2\na 1 2\nb 3 4\n") == Contains("promises 3 words, but the file has 2"));
  const std::string binary = "2 2\n" + entry("a", {1, 2}) + entry("b", {3, 4});
  CHECK(outcome(binary.substr(0, binary.size() - 1)) == Contains("cut short after 1 of its 2"));
  CHECK(outcome(binary + entry("c", {5, 6})) == Contains("promises 2 words, but the file has 3"));
}

TEST_CASE("a count line is held to the limits, which the largest public files are within") {
  CHECK(outcome("9000000000 300\n" + entry("a", {1, 2})) == Contains("past the limit"));
  CHECK(outcome("1 9000000000\n" + entry("a", {1, 2})) == Contains("past the limit"));
  CHECK(outcome("3000000 300\n" + entry("a", {1, 2})) == Contains("cut short after 0"));
}

}  // namespace
}  // namespace ecphor::tools

#include "support/program.hpp"

namespace ecphor::tests {
namespace {

class Commands : public Program {
 public:
  Commands() {
    REQUIRE(shell("printf '0,0\\n0,1\\n5,5\\n9,1\\n' >t.csv; printf '0,.2\\n6,\\n8,2\\n' >c.csv; "
                  "mkdir none; for name in a b c; do cp " ECPHOR_SOURCE
                  "/docs/images/demo.png $name.png; done")
                .status == 0);
  }
};

constexpr std::array hardware{"--threads 3", "--device opencl", "--device opencl:0 --threads 2"};

}  // namespace

TEST_CASE_FIXTURE(Commands, "commands give the same results on threads and on a device") {
  const auto results = [&](const std::string& flags) {
    CHECK(shell("rm -f s.store").status == 0);
    const std::string remembering = " a.png b.png c.png --model digits --attention random ";
    output("roundtrip" + remembering + "--out trip " + flags);
    output("remember s.store" + remembering + flags);
    output("recall s.store --all --out seen " + flags);
    return std::array{output("retrieve t.csv --cue c.csv " + flags), read("trip/recalled.npy"),
                      read("trip/tokens.npy"), read("seen/2.png")};
  };
  const auto wanted = results("--device cpu");
  CHECK(std::ranges::none_of(wanted, &std::string::empty));
  for (const char* const flags : hardware) CHECK_MESSAGE((results(flags) == wanted), flags);
  CHECK(output("hierarchy t.csv --json --threads 2") == output("hierarchy t.csv --json"));
  CHECK(json("bench --only decoder --seconds 0 --threads 2")["on"] == "2 threads");
  CHECK(json("bench --only decoder --seconds 0 --device opencl")["on"] != "1 thread");
}

TEST_CASE_FIXTURE(Commands, "with no device the program works, and --device says what is wrong") {
  const std::string bare = "OCL_ICD_VENDORS=none ecphor retrieve t.csv --cue c.csv";
  CHECK(shell(bare).status == 0);
  const Run run = shell(bare + " --device opencl");
  CHECK(run.status == 1);
  CHECK(run.err.find("no driver offers one") != std::string::npos);
  CHECK(shell("ldd \"$(command -v ecphor)\" | grep -ci opencl").out == "0\n");

  refuses("retrieve t.csv --cue c.csv --device opencl:99", {"no such OpenCL device", "[0]"});
  for (const char* const flag : {"--device gpu", "--device opencl:", "--threads 0"}) {
    CHECK(shell(std::string("ecphor retrieve t.csv --cue c.csv ") + flag).status == 2);
  }
}

}  // namespace ecphor::tests

#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace tandem::spec {

enum class Model {
  blocking,
  threads,
  offload,
  fibers,
  reactive,
  reactive_uring,
  spring_mvc,
  spring_virtual,
  spring_webflux
};

struct ModelTraits {
  std::string_view name;
  bool has_pool = false;  ///< Handlers run on `--pool` workers.
  bool has_loops = false;
  bool handlers_block = false;  ///< Otherwise they are pipelines.
  bool is_spring = false;       ///< It runs in a JVM, which must warm up.
};

/// The table of models. It is a switch, so that a missing row does not compile.
constexpr ModelTraits traits_of(Model model) {
  // clang-format off
  switch (model) {  //                   name              pool   loops  block  spring
    case Model::blocking:       return {"blocking",       true,  false, true};
    case Model::threads:        return {"threads",        false, false, true};
    case Model::offload:        return {"offload",        true,  true,  true};
    case Model::fibers:         return {"fibers",         false, true,  true};
    case Model::reactive:       return {"reactive",       false, true,  false};
    case Model::reactive_uring: return {"reactive-uring", false, true,  false};
    case Model::spring_mvc:     return {"spring-mvc",     true,  false, true,  true};
    case Model::spring_virtual: return {"spring-virtual", false, false, true,  true};
    case Model::spring_webflux: return {"spring-webflux", false, true,  false, true};
  }
  // clang-format on
  return {};
}

constexpr std::string_view name_of(Model model) { return traits_of(model).name; }

constexpr std::size_t count_models() {
  std::size_t count = 0;
  while (!name_of(static_cast<Model>(count)).empty()) ++count;
  return count;
}

/// In the order of `Model`.
inline constexpr auto model_names = [] {
  std::array<std::string_view, count_models()> names;
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = name_of(static_cast<Model>(i));
  return names;
}();

}  // namespace tandem::spec

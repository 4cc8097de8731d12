// Option tables as JSON, for the metadata of model files.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "netemb/base/options.hpp"

namespace netemb {

using Json = nlohmann::ordered_json;

// An option that is unset is "auto".
template <class Options>
Json options_json(Options options) {
  Json object = Json::object();
  options.visit([&](const auto& field, const OptionSpec& spec) {
    if constexpr (requires { field.has_value(); }) {
      object[std::string(spec.name)] = field ? Json(*field) : Json("auto");
    } else {
      object[std::string(spec.name)] = field;
    }
  });
  return object;
}

// An option may be a path, which need not be UTF-8.
inline std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace netemb

// Saving and loading a fitted model of whole graphs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "netemb/base/error.hpp"
#include "netemb/graphs/model.hpp"
#include "netemb/io/model_file.hpp"
#include "netemb/io/options_json.hpp"

namespace netemb::graphs {

inline constexpr const char* kModelKind = "graphs";

inline void save_model(const Model& model, const std::string& path, Progress& progress) {
  const std::vector<double> penalty{model.contexts.penalty};
  ModelWriter writer(kModelKind, used_options(model.options));
  writer.add("colours", model.vocabulary.colours());
  writer.add("vectors", model.contexts.vectors);
  writer.add("noise", model.contexts.noise);
  writer.add("penalty", penalty);
  writer.write(path, progress);
}

namespace detail {

inline Options read_options(const ModelReader& reader) {
  const Json used = Json::parse(reader.options(), nullptr, false);
  if (!used.is_object()) reader.damaged("its options are not a JSON object");
  Options options;
  try {
    for (const auto& [name, value] : used.items()) {
      if (!set_option(options, name, value.is_string() ? value.get<std::string>() : value.dump()))
        throw InputError("it has the unknown option ", excerpt(name));
    }
    if (options.uses_walks() ? !options.seed : !options.node_labels)
      throw InputError("an option is missing");
    return with_defaults(options);
  } catch (const InputError& error) {
    reader.damaged(error.what());
  }
}

}  // namespace detail

inline Model load_model(const std::string& path, Progress& progress) {
  const ModelReader reader(path, true, progress);
  reader.expect_kind(kModelKind);
  Model model{detail::read_options(reader),
              Vocabulary(reader.values<Colour>("colours")),
              {reader.matrix("vectors"), reader.values<double>("noise")}};
  const Options& options = model.options;
  const std::size_t dim = options.dim.value_or(0);
  const std::size_t words = options.uses_walks()
                                ? AnonymousPatterns(settled(options.walk_length)).size()
                                : model.vocabulary.size();
  const Matrix& vectors = model.contexts.vectors;
  const auto penalty = reader.values<double>("penalty");
  const auto is_weight = [](double value) { return value >= 0 && value <= 1e30; };
  const bool fits = options.is_learned() ? vectors.rows() == words && vectors.cols() == dim
                                         : model.vocabulary.size() <= own_columns(dim);
  if (!fits || model.contexts.noise.size() != (options.is_inferred() ? words : 0) ||
      !std::ranges::all_of(model.contexts.noise, is_weight) || penalty.size() != 1 ||
      !is_weight(penalty[0])) {
    reader.damaged("its parts do not agree");
  }
  model.contexts.penalty = penalty[0];
  return model;
}

}  // namespace netemb::graphs

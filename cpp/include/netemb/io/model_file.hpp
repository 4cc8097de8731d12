// The one container for every kind of model: named tensors and text metadata.
//
//   ModelWriter writer("checkpoint", options_json);
//   writer.add("input", matrix);
//   writer.add("ids", ids);
//   writer.set("epoch", "3");
//   writer.write(path);
//
//   const ModelReader reader(path);
//   reader.expect_kind("checkpoint");
//   Matrix input = reader.matrix("input").clone();
#pragma once

#include "netemb/io/model_reader.hpp"
#include "netemb/io/model_writer.hpp"

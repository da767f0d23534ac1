#include "harness/config/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/support/text.hpp"

namespace warpsweep {
namespace {

/// The file's shape with one side for each of the input's. A row or a column serves as a vector.
std::vector<Index> shape_for(const Algorithm& algorithm, const Buffer& input, const InputFile& file) {
  const std::vector<Index> found = file.data->shape(file.part, input);
  std::vector<Index> shape = found;
  if (input.axes.size() == 1 && shape.size() == 2 && std::ranges::count(shape, 1) > 0)
    return {shape[0] * shape[1]};
  if (file.data->is_image() && has_channels(input) && input.axes[2].empty())
    return {shape[0], shape[1], input.shape[2]};
  for (const std::size_t side : sides_left_out(algorithm, input, shape.size()))
    shape.insert(shape.begin() + side, 1);

  bool fits = shape.size() == input.axes.size();
  std::vector<std::string> wanted;
  for (std::size_t i = 0; i < input.axes.size(); ++i) {
    wanted.push_back(input.axes[i].empty() ? std::to_string(input.shape[i]) : input.axes[i]);
    fits = fits && (!input.axes[i].empty() || shape[i] == input.shape[i]);
  }
  if (fits) return shape;
  throw InputError(fmt::format("{} has the shape ({}), of rank {}, but \"{}\" needs ({})", file.shown,
                               fmt::join(found, ", "), found.size(), input.name, join(wanted, ", ")));
}

/// Remembers which file set each key, to name both sides of a contradiction.
using Setters = std::map<std::string, std::string>;

void take_size(Space& problems, const Key& key, Index side, const InputFile& file, Setters& setters) {
  const std::string claim = fmt::format("{} sets {}={}", file.shown, key.name, side);
  if (key.choices.empty() ? side < key.minimum || side > key.maximum
                          : std::ranges::count(key.choices, Value(side)) == 0) {
    throw InputError(key.choices.empty()
                         ? fmt::format("{}, outside the limits of {} to {}", claim, key.minimum, key.maximum)
                         : claim + ", which is none of that key's values");
  }
  const auto [setter, is_first] = setters.try_emplace(key.name, claim);
  for (Grid& grid : problems) {
    const Axis* given = find_named(grid, key.name);
    if (given == nullptr) {
      grid.push_back({key.name, {side}});
    } else if (given->values != std::vector<Value>{side} &&
               !(file.data->is_image() && key.name == "channels")) {
      throw InputError(is_first ? claim + ", which the problem contradicts"
                                : fmt::format("the shapes do not match: {}, but {}", claim, setter->second));
    }
  }
}

}  // namespace

std::vector<std::size_t> sides_left_out(const Algorithm& algorithm, const Buffer& input,
                                        std::size_t file_rank) {
  std::vector<std::size_t> sides;
  for (std::size_t i = 0; i < input.axes.size() && file_rank + sides.size() < input.axes.size(); ++i) {
    const Key* key = find_named(algorithm.keys, input.axes[i]);
    if (key != nullptr && key->follows.empty() && key->fallback == Value(1)) sides.push_back(i);
  }
  return sides;
}

std::vector<InputFile> InputReader::read(const Algorithm& algorithm, const std::optional<Node>& inputs,
                                         Space& problems) {
  const std::vector<Buffer> buffers = algorithm.inputs();
  const auto given = inputs ? inputs->members(names_of(buffers), "input") : std::vector<Node::Member>{};
  std::vector<InputFile> files;
  std::optional<Node> place;
  Setters setters;
  // The second matrix of a file goes to the next input.
  const auto has_spare_part = [&] {
    return !files.empty() && files.back().part + 1 < files.back().data->parts();
  };
  const auto refuse_spare_part = [&] {
    throw InputError(
        fmt::format("{}: {}: a second matrix starts here, after an empty line, and no input is left for it",
                    files.back().shown, files.back().data->second_part_place()));
  };

  for (const Buffer& input : buffers) {
    const std::optional<Node> typed = overrides_.take(input.name, false);
    const Node::Member* written = find_named(given, input.name);
    const bool is_named = typed || written != nullptr;
    if (!is_named && !has_spare_part()) continue;
    if (is_named) place = typed ? *typed : written->value;
    const std::string name = is_named ? place->text() : files.back().shown;
    place->blame([&] {
      InputFile file{input.name, name,
                     is_named ? open(typed ? Path(name) : folder_ / name, input.content) : files.back().data};
      if (has_spare_part() && file.data != files.back().data) refuse_spare_part();
      file.part = has_spare_part() ? 1 : 0;
      const std::vector<Index> shape = shape_for(algorithm, input, file);
      for (std::size_t i = 0; i < shape.size(); ++i) {
        if (const Key* key = find_named(algorithm.keys, input.axes[i]))
          take_size(problems, *key, shape[i], file, setters);
      }
      files.push_back(std::move(file));
    });
  }
  if (has_spare_part()) place->blame(refuse_spare_part);
  return files;
}

std::shared_ptr<const DataFile> InputReader::open(const Path& path, Content content) {
  std::shared_ptr<const DataFile>& file = opened_[{path, content}];
  if (!file) file = std::make_shared<DataFile>(path, content);
  return file;
}

}  // namespace warpsweep

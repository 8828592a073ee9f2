// The library's structs to and from plain Python values, which pickle.
#pragma once

#include <fmt/format.h>
#include <pybind11/pybind11.h>

#include <algorithm>

#include "cli/option_values.h"
#include "fields.h"

namespace tconv::python {

namespace py = pybind11;

// Python's error handler for paths and names that are not UTF-8. It keeps their bytes.
inline constexpr const char* kBadBytes = "surrogateescape";

inline py::object text_of(std::string_view bytes) {
  PyObject* text =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), kBadBytes);
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(text);
}

[[noreturn]] inline void refuse_value(const char* name, py::handle given) {
  throw py::type_error(fmt::format("{} cannot be {}", name, py::repr(given).cast<std::string>()));
}

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept List = requires(T value) { value.shrink_to_fit(); };

// A struct comes from a dict. A field that the dict lacks keeps its default.
template <class T>
T from_python(py::handle given, const char* name = "options") {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, api::Profile>) {
    try {
      return given.cast<T>();
    } catch (const py::cast_error&) {
      refuse_value(name, given);
    }
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!py::isinstance<py::str>(given)) refuse_value(name, given);
    return given.attr("encode")("utf-8", kBadBytes).cast<std::string>();
  } else if constexpr (std::is_enum_v<T>) {
    return cli::choose(name, from_python<std::string>(given, name), cli::choices_for(T{}));
  } else if constexpr (Optional<T>) {
    return given.is_none() ? T() : T(from_python<typename T::value_type>(given, name));
  } else if constexpr (Map<T>) {
    T map;
    for (const auto& [key, value] : given.cast<py::dict>())
      map[from_python<std::string>(key, name)] = from_python<typename T::mapped_type>(value, name);
    return map;
  } else if constexpr (List<T>) {
    T list;
    for (const py::handle each : given)
      list.push_back(from_python<typename T::value_type>(each, name));
    return list;
  } else {
    T value = [] {
      if constexpr (std::is_default_constructible_v<T>) {
        return T();
      } else {
        return T("");
      }
    }();
    if constexpr (std::is_same_v<T, cli::TimeRange>) {
      if (py::isinstance<py::str>(given)) {
        cli::parse({.name = name}, from_python<std::string>(given, name), value);
        return value;
      }
    }
    for_fields(value, [&]<class Field>(const char* key, Field& field) {
      if (given.contains(key)) field = from_python<Field>(given[key], key);
    });
    return value;
  }
}

template <class T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): for_fields() takes a struct that may change.
py::object to_python(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return py::cast(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return text_of(value);
  } else if constexpr (std::is_enum_v<T>) {
    return text_of(std::ranges::find(cli::choices_for(value), value, &cli::Choice<T>::value)->name);
  } else if constexpr (Optional<T>) {
    return value ? to_python(std::move(*value)) : py::none();
  } else if constexpr (Map<T>) {
    py::dict dict;
    for (auto& [key, each] : value) dict[text_of(key)] = to_python(std::move(each));
    return dict;
  } else if constexpr (List<T>) {
    py::list list;
    for (auto& each : value) list.append(to_python(std::move(each)));
    return list;
  } else {
    py::dict dict;
    for_fields(value,
               [&](const char* key, auto& field) { dict[key] = to_python(std::move(field)); });
    return dict;
  }
}

}  // namespace tconv::python

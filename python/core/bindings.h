#pragma once

#include <pybind11/pybind11.h>

namespace tconv::python {

void bind_columns(pybind11::module_& module);
void bind_command(pybind11::module_& module);

}  // namespace tconv::python

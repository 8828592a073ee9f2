#pragma once

#include "tconv/annotate.h"

namespace tconv::api {

std::string json_of(const Annotations& annotations);

}  // namespace tconv::api

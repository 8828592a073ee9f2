// Markers, their schemas and counters, to and from their messages.
#pragma once

#include "extension.pb.h"
#include "pprof/own_tables.h"

namespace tconv::pprof {

void store_marker(const Marker& marker, const tconv::Profile& profile, stored::Marker& message);
OwnTables::StoredMarker restore_marker(const stored::Marker& message);

void store_schema(const MarkerSchema& schema, stored::MarkerSchema& message);
MarkerSchema restore_schema(const stored::MarkerSchema& message);

void store_counter(const Counter& counter, stored::Counter& message);
Counter restore_counter(const stored::Counter& message);

}  // namespace tconv::pprof

// libbabeltrace2's functions, loaded at run time. Only this folder includes it.
#pragma once

#include <babeltrace2/babeltrace.h>

#include "base/loaded_library.h"

namespace tconv::ctf {

struct Babeltrace {
  LoadedLibrary library{"libbabeltrace2.so.0"};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name that it declares.
#define TCONV_BT_FUNCTION(name) \
  decltype(&bt_##name) name = library.find<decltype(bt_##name)>("bt_" #name)
  // NOLINTEND(bugprone-macro-parentheses)
  TCONV_BT_FUNCTION(version_get_minor);
  TCONV_BT_FUNCTION(version_get_patch);
  TCONV_BT_FUNCTION(plugin_find);
  TCONV_BT_FUNCTION(plugin_put_ref);
  TCONV_BT_FUNCTION(plugin_borrow_source_component_class_by_name_const);
  TCONV_BT_FUNCTION(plugin_borrow_filter_component_class_by_name_const);
  TCONV_BT_FUNCTION(value_map_create);
  TCONV_BT_FUNCTION(value_map_insert_empty_array_entry);
  TCONV_BT_FUNCTION(value_array_append_string_element);
  TCONV_BT_FUNCTION(value_put_ref);
  TCONV_BT_FUNCTION(graph_create);
  TCONV_BT_FUNCTION(graph_put_ref);
  TCONV_BT_FUNCTION(graph_add_source_component);
  TCONV_BT_FUNCTION(graph_add_filter_component);
  TCONV_BT_FUNCTION(graph_add_simple_sink_component);
  TCONV_BT_FUNCTION(graph_connect_ports);
  TCONV_BT_FUNCTION(graph_run);
  TCONV_BT_FUNCTION(component_source_get_output_port_count);
  TCONV_BT_FUNCTION(component_source_borrow_output_port_by_index_const);
  TCONV_BT_FUNCTION(component_filter_borrow_input_port_by_index_const);
  TCONV_BT_FUNCTION(component_filter_borrow_output_port_by_index_const);
  TCONV_BT_FUNCTION(component_sink_borrow_input_port_by_index_const);
  TCONV_BT_FUNCTION(current_thread_clear_error);
  TCONV_BT_FUNCTION(message_iterator_next);
  TCONV_BT_FUNCTION(message_get_type);
  TCONV_BT_FUNCTION(message_put_ref);
  TCONV_BT_FUNCTION(message_event_borrow_event_const);
  TCONV_BT_FUNCTION(message_event_borrow_stream_class_default_clock_class_const);
  TCONV_BT_FUNCTION(message_event_borrow_default_clock_snapshot_const);
  TCONV_BT_FUNCTION(clock_snapshot_get_ns_from_origin);
  TCONV_BT_FUNCTION(event_borrow_class_const);
  TCONV_BT_FUNCTION(event_class_get_name);
  TCONV_BT_FUNCTION(event_borrow_payload_field_const);
  TCONV_BT_FUNCTION(event_borrow_common_context_field_const);
  TCONV_BT_FUNCTION(event_borrow_stream_const);
  TCONV_BT_FUNCTION(stream_borrow_class_const);
  TCONV_BT_FUNCTION(stream_class_supports_packets);
  TCONV_BT_FUNCTION(event_borrow_packet_const);
  TCONV_BT_FUNCTION(packet_borrow_context_field_const);
  TCONV_BT_FUNCTION(field_structure_borrow_member_field_by_name_const);
  TCONV_BT_FUNCTION(field_get_class_type);
  TCONV_BT_FUNCTION(field_integer_signed_get_value);
  TCONV_BT_FUNCTION(field_integer_unsigned_get_value);
  TCONV_BT_FUNCTION(field_string_get_value);
#undef TCONV_BT_FUNCTION
};

}  // namespace tconv::ctf

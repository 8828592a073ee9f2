#include "ctf/trace_reader.h"

#include <mutex>

#include "base/cancellation.h"
#include "base/error.h"
#include "base/text_lines.h"
#include "ctf/babeltrace.h"
#include "ctf/packet_time.h"
#include "ctf/staged_trace.h"

namespace tconv::ctf {
namespace {

const Babeltrace& bt() {
  static const Babeltrace loaded;
  return loaded;
}

template <class Object>
using Owned = std::unique_ptr<Object, void (*)(const Object*)>;

class EventMessage final : public Event {
 public:
  explicit EventMessage(const bt_message* message)
      : message_(message), event_(bt().message_event_borrow_event_const(message)) {}

  std::string_view name() const override {
    const char* name = bt().event_class_get_name(bt().event_borrow_class_const(event_));
    return name != nullptr ? name : "";
  }

  std::optional<int64_t> time() const override {
    int64_t time = 0;
    if (bt().message_event_borrow_stream_class_default_clock_class_const(message_) == nullptr)
      return std::nullopt;
    if (bt().clock_snapshot_get_ns_from_origin(
            bt().message_event_borrow_default_clock_snapshot_const(message_), &time) ==
        BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK)
      return time;
    bt().current_thread_clear_error();
    return std::nullopt;
  }

  std::optional<int64_t> number(const char* field) const override {
    const bt_field* found = find(field);
    if (is(found, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
      return bt().field_integer_signed_get_value(found);
    if (is(found, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
      return static_cast<int64_t>(bt().field_integer_unsigned_get_value(found));
    return std::nullopt;
  }

  std::string_view text(const char* field) const override {
    const bt_field* found = find(field);
    return is(found, BT_FIELD_CLASS_TYPE_STRING) ? bt().field_string_get_value(found) : "";
  }

 private:
  static bool is(const bt_field* field, bt_field_class_type type) {
    return field != nullptr && bt_field_class_type_is(bt().field_get_class_type(field), type) != 0;
  }

  const bt_field* find(const char* name) const {
    const auto member_of = [&](const bt_field* structure) {
      return structure != nullptr
                 ? bt().field_structure_borrow_member_field_by_name_const(structure, name)
                 : nullptr;
    };
    if (const bt_field* own = member_of(bt().event_borrow_payload_field_const(event_))) return own;
    if (const bt_field* common = member_of(bt().event_borrow_common_context_field_const(event_)))
      return common;
    const bt_stream* stream = bt().event_borrow_stream_const(event_);
    if (bt().stream_class_supports_packets(bt().stream_borrow_class_const(stream)) == 0)
      return nullptr;
    return member_of(
        bt().packet_borrow_context_field_const(bt().event_borrow_packet_const(event_)));
  }

  const bt_message* message_;
  const bt_event* event_;
};

// The end of a graph. An exception must not pass through the library, so it waits here.
struct VisitingSink {
  const TraceVisitor& visitor;
  std::exception_ptr failure;

  void visit(const bt_message* message) {
    const bt_message_type type = bt().message_get_type(message);
    try {
      check_cancelled();
      if (type == BT_MESSAGE_TYPE_EVENT) visitor.on_event(EventMessage(message));
      if (type == BT_MESSAGE_TYPE_DISCARDED_EVENTS || type == BT_MESSAGE_TYPE_DISCARDED_PACKETS)
        visitor.on_loss();
    } catch (...) {
      failure = std::current_exception();
    }
  }

  static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator* iterator,
                                                                    void* context) {
    VisitingSink& sink = *static_cast<VisitingSink*>(context);
    bt_message_array_const messages = nullptr;
    uint64_t count = 0;
    const bt_message_iterator_next_status status =
        bt().message_iterator_next(iterator, &messages, &count);
    if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
      return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
    if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
      return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
    for (const bt_message* message : std::span(messages, count)) {
      if (!sink.failure) sink.visit(message);
      bt().message_put_ref(message);
    }
    return sink.failure ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END
                        : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
  }
};

// A source that reads the folder, for several channels a filter that merges them, and the sink.
class TraceGraph {
 public:
  TraceGraph(std::string input, const std::string& folder, VisitingSink& sink)
      : input_(std::move(input)) {
    require(graph_ != nullptr);
    const bt_component_sink* end = nullptr;
    require(bt().graph_add_simple_sink_component(graph_.get(), "sink", nullptr,
                                                 VisitingSink::consume, nullptr, &sink,
                                                 &end) == BT_GRAPH_ADD_COMPONENT_STATUS_OK);
    connect(merged(add_source(folder)),
            bt().component_sink_borrow_input_port_by_index_const(end, 0));
  }

  bool run() {
    const bool is_whole = bt().graph_run(graph_.get()) == BT_GRAPH_RUN_STATUS_OK;
    bt().current_thread_clear_error();
    return is_whole;
  }

 private:
  void require(bool holds, const char* cause = "libbabeltrace2 has failed to read it") const {
    if (holds) return;
    bt().current_thread_clear_error();
    throw Error(input_, cause);
  }

  Owned<const bt_plugin> find_plugin(const char* name) const {
    const bt_plugin* plugin = nullptr;
    // In BABELTRACE_PLUGIN_PATH, the system's folder and the library, but not in the user's home.
    require(bt().plugin_find(name, BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) ==
                BT_PLUGIN_FIND_STATUS_OK,
            "is a CTF trace, but libbabeltrace2's plugins are not here; install babeltrace2");
    return {plugin, bt().plugin_put_ref};
  }

  const bt_component_source* add_source(const std::string& folder) {
    const Owned<bt_value> parameters(bt().value_map_create(), bt().value_put_ref);
    bt_value* inputs = nullptr;
    require(parameters != nullptr &&
            bt().value_map_insert_empty_array_entry(parameters.get(), "inputs", &inputs) ==
                BT_VALUE_MAP_INSERT_ENTRY_STATUS_OK &&
            bt().value_array_append_string_element(inputs, folder.c_str()) ==
                BT_VALUE_ARRAY_APPEND_ELEMENT_STATUS_OK);
    const Owned<const bt_plugin> plugin = find_plugin("ctf");
    const auto* kind = bt().plugin_borrow_source_component_class_by_name_const(plugin.get(), "fs");
    const bt_component_source* source = nullptr;
    require(kind != nullptr &&
                bt().graph_add_source_component(graph_.get(), kind, "source", parameters.get(),
                                                BT_LOGGING_LEVEL_NONE,
                                                &source) == BT_GRAPH_ADD_COMPONENT_STATUS_OK,
            "its CTF metadata is damaged, or does not fit its packets; babeltrace2 says more");
    return source;
  }

  // Returns the port that gives the events of all channels.
  const bt_port_output* merged(const bt_component_source* source) {
    const uint64_t count = bt().component_source_get_output_port_count(source);
    require(count > 0, "its CTF trace is empty");
    if (count == 1) return bt().component_source_borrow_output_port_by_index_const(source, 0);
    const Owned<const bt_plugin> plugin = find_plugin("utils");
    const auto* kind =
        bt().plugin_borrow_filter_component_class_by_name_const(plugin.get(), "muxer");
    const bt_component_filter* muxer = nullptr;
    require(kind != nullptr && bt().graph_add_filter_component(graph_.get(), kind, "muxer", nullptr,
                                                               BT_LOGGING_LEVEL_NONE, &muxer) ==
                                   BT_GRAPH_ADD_COMPONENT_STATUS_OK);
    // The muxer grows a port with each that is connected.
    for (uint64_t port = 0; port < count; ++port) {
      connect(bt().component_source_borrow_output_port_by_index_const(source, port),
              bt().component_filter_borrow_input_port_by_index_const(muxer, port));
    }
    return bt().component_filter_borrow_output_port_by_index_const(muxer, 0);
  }

  void connect(const bt_port_output* from, const bt_port_input* to) {
    require(bt().graph_connect_ports(graph_.get(), from, to, nullptr) ==
            BT_GRAPH_CONNECT_PORTS_STATUS_OK);
  }

  std::string input_;
  Owned<bt_graph> graph_{bt().graph_create(0), bt().graph_put_ref};
};

StagedTrace stage(const TraceFiles& files) {
  const std::string_view metadata = without_byte_order_mark(as_text(files.metadata.bytes()));
  if (bt().version_get_minor() == 0 || !has_untimed_packets(metadata))
    return {metadata, files.channels, 0};
  if (const std::optional<std::string> timed = with_packet_time(metadata))
    return {*timed, files.channels, kPacketTimeSize};
  if (bt().version_get_minor() > 1 || bt().version_get_patch() > 1)
    return {metadata, files.channels, 0};
  throw Error(files.name,
              "is a CTF trace without timestamp_begin, on which this libbabeltrace2 aborts; "
              "convert it where that has version 2.0");
}

}  // namespace

bool read_trace(const TraceFiles& files, const TraceVisitor& visitor) {
  if (!bt().library.has_all()) {
    throw Error(
        files.name,
        "is a CTF trace, but libbabeltrace2 is not here; install Debian's libbabeltrace2-0");
  }
  const StagedTrace staged = stage(files);
  // The library is not thread-safe.
  static std::mutex in_use;
  const std::lock_guard lock(in_use);
  VisitingSink sink{visitor};
  const bool is_whole = TraceGraph(files.name, staged.path(), sink).run();
  if (sink.failure) std::rethrow_exception(sink.failure);
  return is_whole;
}

}  // namespace tconv::ctf

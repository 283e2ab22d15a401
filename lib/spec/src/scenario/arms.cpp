#include "arms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "hosts_reader.hpp"
#include "tandem/spec/backend.hpp"
#include "tandem/spec/reading/service_reader.hpp"
#include "tandem/spec/reading/text.hpp"

namespace tandem::spec::document {
namespace {

constexpr std::size_t max_arms = 32;
constexpr std::size_t max_arm_name = 100;

const Value* table_of_arm(const Value& root, std::string_view name) {
  const Value* tables = root.find("arm");
  return tables ? tables->find(name) : nullptr;
}

bool names_model(std::string_view name) {
  return std::ranges::find(model_names, name) != model_names.end();
}

void check_arm_names(const Value& root, const std::vector<Value>& names) {
  if (names.size() > max_arms) {
    names[max_arms].refuse(fmt::format("more than the limit of {} arms", max_arms));
  }
  const auto control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  for (const Value& name : names) {
    if (name.text.empty() || name.text.size() > max_arm_name ||
        std::ranges::any_of(name.text, control)) {
      name.refuse(fmt::format("an arm's name is 1 to {} printable characters", max_arm_name));
    }
    check_arm_exists(root, name);
    if (std::ranges::count(names, name.text, &Value::text) > 1) {
      name.refuse(fmt::format("\"{}\" comes twice; give one of them another name", name.text));
    }
  }
}

std::string read_url(Reader& reader, const Value& value) {
  std::string url = reader.text(value);
  const std::string lower = text::lower_case(url);
  const std::string_view scheme = lower.starts_with("https://") ? "https://" : "http://";
  const auto unfit = [](unsigned char c) { return c <= ' ' || c == '?' || c == '#'; };
  if (!lower.starts_with(scheme) || url.size() == scheme.size() || url[scheme.size()] == '/' ||
      std::ranges::any_of(url, unfit)) {
    value.refuse("expected a base such as http://127.0.0.1:8080; paths and queries go in routes");
  }
  if (url.ends_with('/')) url.pop_back();
  return url.replace(0, scheme.size(), scheme);
}

void read_outside_arm(Reader& reader, const Value& table, Arm& arm) {
  ServerSpec unused;
  for (const Option& option : server_options(unused, reader.backends())) {
    if (const Value* entry = table.find(key_of(option))) {
      entry->refuse("only tandem-server takes this, and the arm has a command or a url");
    }
  }
  reader.apply(table, arm_options(arm), {"command", "url"});
  if (const Value* url = table.find("url")) {
    arm.kind = Arm::Kind::url;
    arm.url = read_url(reader, *url);
    arm.target = reader.redactor().shown(Form::url, arm.url);
  }
  if (const Value* command = table.find("command")) {
    arm.kind = Arm::Kind::command;
    arm.command = reader.command(*command);
    arm.target = reader.redactor().shown(Form::command, command->text);
    if (text::trim(arm.command).empty()) command->refuse("is empty");
    if (arm.url.empty() && arm.command.find("{port}") == std::string::npos) {
      command->refuse("put {port} where the command takes its port, or give the arm a url too");
    }
  }
  arm.tls = arm.tls || arm.takes_certificate();
  if (arm.tls && arm.url.starts_with("http://")) table.refuse("with TLS, its url must be https://");
}

/// `[server]` with the arm's own options over it.
Value server_table(Reader& reader, const Value& root, const Value* table, const Arm& arm) {
  ServerSpec unused;
  Value server{.key = "server"};
  if (const Value* shared = root.find("server")) server.items = shared->items;
  for (const Option& option : server_options(unused, reader.backends())) {
    if (const Value* own = table ? table->find(key_of(option)) : nullptr) server.put(*own);
  }
  server.put(scalar("model", std::string(name_of(*arm.server.model)), {}));
  if (const Value* files = server.find("files"); files && !reader.text(*files).empty()) {
    server.put(scalar("files", std::filesystem::absolute(arm.server.files), {}));
  }
  return server;
}

std::string write_server_file(Reader& reader, const Value& root, Value server,
                              const Service& service) {
  Value file{.items = {std::move(server)}};
  std::vector<std::string> keys = reader.backends().tables;
  keys.insert(keys.begin(), {"resource", "auth"});
  for (const std::string& key : keys) {
    if (const Value* table = root.find(key)) file.put(*table);
  }
  // The rest of [database] is the runner's to carry out.
  if (const Value* database = root.find("database"); database && database->find("kind")) {
    file.put({.key = "database", .items = {database->require("kind")}});
  }
  if (service.routes.empty()) return reader.write_whole(file);
  Value& routes = file.put({.kind = Value::Kind::list, .key = "route"});
  for (const Value& route : root.require("route").elements()) {
    if (!route.find("steps")) continue;
    const Value method = scalar("method", service.routes[routes.items.size()].method, {});
    routes.items.push_back({.items = {method, route.require("path"), route.require("steps")}});
  }
  return reader.write_whole(file);
}

void read_model_arm(Reader& reader, const Value& root, const Value* table, Arm& arm) {
  Options options = server_options(arm.server, reader.backends());
  if (const Value* shared = root.find("server")) reader.apply(*shared, options);
  if (names_model(arm.name))
    arm.server.model = static_cast<Model>(parse_choice(arm.name, model_names));
  if (table) {
    for (Option& option : arm_options(arm)) options.push_back(std::move(option));
    options.push_back({"kill-consumer", "DURATION", "", set_duration(arm.kill_consumer)});
    if (table->find("jvm_options")) arm.server.jvm_options.clear();
    reader.apply(*table, options, {"command", "url"});
    if (!arm.server.model) table->refuse("an arm needs a model, a command or a url");
  }
  arm.target = name_of(arm.server.model.value());
  arm.server_file =
      write_server_file(reader, root, server_table(reader, root, table, arm), arm.server.service);
  if (arm.server_file.size() > max_file_size) {
    throw Mistake({}, fmt::format("written out for the server, it passes the limit of {} KiB",
                                  max_file_size >> 10));
  }
}

}  // namespace

void check_arm_exists(const Value& root, const Value& name) {
  if (names_model(name.text) || table_of_arm(root, name.text)) return;
  std::vector<std::string> known(model_names.begin(), model_names.end());
  if (const Value* tables = root.find("arm")) {
    for (const Value& table : tables->entries()) known.push_back(table.key);
  }
  name.refuse(fmt::format("\"{0}\" is no model and has no table [arm.{0}]{1}", name.text,
                          text::nearest_hint(name.text, known)));
}

std::vector<Value> arm_names(const Value& root) {
  std::vector<Value> defined;
  if (const Value* tables = root.find("arm")) {
    for (const Value& table : tables->entries()) {
      if (table.is_scalar()) table.refuse("an arm has a name, as in [arm.mine]");
      defined.push_back(scalar("arm", table.key, table.place));
    }
  }
  std::vector<Value> names = defined;
  if (const Value* listed = root.find("arms")) {
    names.assign(listed->elements().begin(), listed->elements().end());
    if (names.empty()) listed->refuse("is empty");
  } else if (names.empty()) {
    names = {scalar("arms", "blocking", {}), scalar("arms", "reactive", {})};
  }
  check_arm_names(root, names);
  std::vector<std::string> texts(names.size());
  std::ranges::transform(names, texts.begin(), &Value::text);
  for (const Value& name : defined) {
    if (std::ranges::count(texts, name.text) != 0) continue;
    name.refuse(fmt::format("\"{}\" is not among the arms{}", name.text,
                            text::nearest_hint(name.text, texts)));
  }
  return names;
}

Options arm_options(Arm& arm) {
  Options options = {
      {"ready", "PATH", "Poll this path until a server answers (the first request's)",
       set_text(arm.ready)},
      {"ready-timeout", "DURATION", "How long a server may take to start (60s)",
       set_duration(arm.ready_timeout)},
      {"keep-running", "", "Keep each server up between rounds", set_flag(arm.keep_running)},
      {"warmup", "DURATION", "The warm-up of a server that has just started, or auto (--warmup)",
       [&arm](std::string_view text, Source source) {
         arm.auto_warmup = text == "auto";
         if (!arm.auto_warmup) arm.warmup = parse_duration(text, source);
       }},
      {"tls", "", "Load over TLS; a model gets a throwaway certificate", set_flag(arm.tls)},
      {"multiplex", "N", "Make each N connections into streams of one HTTP/2 connection",
       set_count(arm.multiplex, 1, 100'000)},
  };
  for (Option& option : host_options(arm.host)) options.push_back(std::move(option));
  return options;
}

Arm read_arm(Reader& reader, const Value& root, const Value& name, const Service& service) {
  Arm arm{.name = name.text};
  if (const Value* load = root.find("load"); load && load->find("tls")) {
    reader.apply({.items = {*load->find("tls")}}, arm_options(arm));
  }
  const Value* table = table_of_arm(root, name.text);
  if (table && (table->find("command") || table->find("url"))) {
    read_outside_arm(reader, *table, arm);
  } else {
    arm.server = reader.backends().default_server();
    arm.server.service = service;
    read_model_arm(reader, root, table, arm);
  }
  if (const Value* ready = table ? table->find("ready") : nullptr) read_path(reader, *ready);
  return arm;
}

}  // namespace tandem::spec::document

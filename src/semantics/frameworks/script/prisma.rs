//! Knows Prisma: the models of a schema, and calls such as `prisma.user.findMany({ where, select })`.
//!
//! Invariant: a call is known by its shape, since the client goes by any name. It counts only if a schema has the model.

use crate::base::kinds::Wire;
use crate::base::paths;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{Access, Decorator, calls_with, entries, unquoted};
use crate::semantics::frameworks::syntax::{Call, is_string};
use crate::semantics::frameworks::tables::{MODEL, READ, RELATION, WRITE};
use crate::semantics::frameworks::{Framework, Placed, is_among, row, with_symbols};

pub static PRISMA: Framework = Framework {
    is_ambient: true,
    wiring: queries,
    text_wiring: schema,
    ..Framework::new("prisma", "@prisma/client", "prisma @prisma/client")
};

const READS: &str = "findMany findFirst findFirstOrThrow findUnique findUniqueOrThrow count aggregate groupBy";
const WRITES: &str =
    "create createMany createManyAndReturn update updateMany updateManyAndReturn upsert delete deleteMany";
const SCALARS: &str = "String Boolean Int BigInt Float Decimal DateTime Json Bytes Unsupported";
/// The keys whose values are about the same model again.
const READING_KEYS: &str = "where select include omit orderBy cursor having by distinct AND OR NOT some every none is \
    isNot connect _count _sum _avg _min _max";
const WRITING_KEYS: &str = "data create createMany connectOrCreate update updateMany upsert";
/// The keys that say something of a column or of the query, and name no field.
const OTHER_KEYS: &str = "equals in notIn not lt lte gt gte contains startsWith endsWith mode search has hasSome \
    hasEvery set increment decrement push path sort nulls take skip";

/// What queries call the table of a model.
fn alias(model: &str) -> String {
    format!("prisma:{model}")
}

fn schema(path: &str, text: &str) -> Vec<Wiring> {
    if paths::extension(path) != "prisma" {
        return Vec::new();
    }
    let lines: Vec<(u32, &str)> = (1..).zip(text.lines().map(|line| line.split("//").next().unwrap_or(line))).collect();
    let blocks = lines.split(|(_, line)| line.trim() == "}");
    let mut models = Vec::new();
    let mut enums = Vec::new();
    for block in blocks {
        let Some(start) = block.iter().position(|(_, line)| line.trim_end().ends_with('{')) else { continue };
        match block[start].1.trim_end().trim_end_matches('{').split_whitespace().collect::<Vec<_>>()[..] {
            ["model" | "view", name] => models.push((name, block[start].0, &block[start + 1..])),
            ["enum" | "type", name] => enums.push(name),
            _ => {}
        }
    }
    enums.sort_unstable();

    let mut rows = Vec::new();
    for (model, line, body) in models {
        let table = body.iter().find_map(|(_, line)| mapped_name(line, "@@map(")).unwrap_or(model);
        rows.push(Wiring { target: alias(model), ..row(Wire::Table, line, MODEL, table) });
        for &(line, text) in body {
            let mut words = text.split_whitespace();
            let (Some(field), Some(written_type)) = (words.next(), words.next()) else { continue };
            let of_type = written_type.split(['?', '[', '(']).next().unwrap_or_default();
            if field.starts_with('@') {
                continue;
            }
            let column = if is_among(SCALARS, of_type) || enums.binary_search(&of_type).is_ok() {
                let name = mapped_name(text, "@map(").unwrap_or(field);
                Wiring { target: field.into(), ..row(Wire::Column, line, MODEL, name) }
            } else {
                Wiring { target: alias(of_type), ..row(Wire::Column, line, RELATION, field) }
            };
            rows.push(Wiring { owner: table.into(), ..column });
        }
    }
    rows
}

/// The name in `@map("user_id")` or `@map(name: "user_id")`.
fn mapped_name<'t>(line: &'t str, attribute: &str) -> Option<&'t str> {
    let mapping = Decorator::named(&line[line.find(attribute)?..], "map")?;
    mapping.first_string().or(mapping.string("name"))
}

fn queries(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for call in calls_with(root, &[".find", ".create", ".up", ".delete", ".count", ".aggregate", ".groupBy"]) {
        let verb = match call.name {
            name if is_among(READS, name) => READ,
            name if is_among(WRITES, name) => WRITE,
            _ => continue,
        };
        let Some(model) = call.receiver.and_then(|receiver| receiver.field("property")) else { continue };
        if !is_of_client(call) {
            continue;
        }
        let table = alias(model.text());
        let access = Access { verb, table: &table, place: model };
        placed.push(access.of_table());
        if let Some(options) = call.argument(0) {
            add_options(access, options, false, &mut placed);
        }
    }
    if root.text().contains("prisma") {
        for call in calls_with(root, &["Query(", "Query<"]) {
            add_wrapped_query(call, &mut placed);
        }
    }
    with_symbols(placed, definitions)
}

/// Reads a wrapper that is given the model's name, as in `pagedQuery("user", { where })`.
fn add_wrapped_query(call: Call, placed: &mut Vec<Placed>) {
    let (Some(model), Some(options)) = (call.argument(0), call.argument(1)) else { return };
    let name = unquoted(model.text());
    if is_string(model) && name.chars().all(char::is_alphanumeric) && !call.name.starts_with("use") {
        let table = alias(name);
        let access = Access { verb: READ, table: &table, place: model };
        placed.push(access.of_table());
        add_options(access, options, false, placed);
    }
}

/// Many objects have a `create` or a `delete`, so such a call must look like Prisma's in some other way too.
fn is_of_client(call: Call) -> bool {
    let client = call.receiver.map_or("", |receiver| receiver.text_of("object"));
    let client = client.rsplit('.').next().unwrap_or_default().to_lowercase();
    let has_options = |options: Node| entries(options).iter().any(|(key, _)| is_among("where data by", key.text()));
    let is_distinctive = call.name.starts_with("find") || call.name.contains("Many");
    // Drizzle has `db.query.users.findMany`.
    client != "query"
        && (is_distinctive
            || client.contains("prisma")
            || is_among("db tx trx client database", &client)
            || call.argument(0).is_some_and(has_options))
}

/// `is_written` says whether the fields in `options` are given values.
fn add_options(access: Access, options: Node, is_written: bool, placed: &mut Vec<Placed>) {
    // `by` and `distinct` list fields as strings.
    for name in options.children().filter(|name| options.kind() == "array" && is_string(*name)) {
        placed.push(access.of_column(name, false));
    }
    let is_outermost = options.parent().is_some_and(|parent| parent.kind() == "arguments");
    for (key, value) in entries(options) {
        let name = unquoted(key.text());
        let value = value.filter(|value| matches!(value.kind(), "object" | "array"));
        // A model can have a field that is called `data`.
        let is_writing_key = is_among(WRITING_KEYS, name) && !is_written && access.verb == WRITE;
        if is_writing_key || is_among(READING_KEYS, name) {
            if let Some(value) = value {
                add_options(access, value, is_writing_key, placed);
            }
        } else if !is_outermost {
            placed.push(access.of_column(key, is_written));
            add_relation(access, key, value, is_written, placed);
        }
    }
}

/// Takes a key for a relation, unless its value shows that it is none. The join drops it if the model has no such one.
fn add_relation(outer: Access, key: Node, value: Option<Node>, is_written: bool, placed: &mut Vec<Placed>) {
    let inner = value.map(entries).unwrap_or_default();
    let holder = key.parent().and_then(Node::parent).and_then(Node::parent);
    let is_included = holder.is_some_and(|holder| is_among("include select", holder.text_of("key")));
    if !is_included && inner.iter().all(|(key, _)| is_among(OTHER_KEYS, key.text())) {
        return;
    }
    let writes =
        is_written && inner.iter().any(|(key, _)| is_among(WRITING_KEYS, key.text()) || is_among(WRITES, key.text()));
    let table = format!("{}.{}", outer.table, unquoted(key.text()));
    let access = Access { verb: if writes { WRITE } else { READ }, table: &table, place: key };
    placed.push(access.of_table());
    if let Some(value) = value {
        add_options(access, value, false, placed);
    }
}

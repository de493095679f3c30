//! Knows GORM: which structs are models, and which chains of calls read or write them.
//!
//! Invariant: a struct is a model if it embeds `gorm.Model`, has a `gorm` tag or a `TableName`, or is migrated.

use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::kinds::Wire;
use crate::semantics::extract::{Definition, Node, children};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{Access, calls_with, name_of, next_in_chain, snake_case, unquoted};
use crate::semantics::frameworks::ruby::inflection::plural;
use crate::semantics::frameworks::syntax::{Call, is_string};
use crate::semantics::frameworks::tables::{INSTEAD, MODEL, READ, WRITE};
use crate::semantics::frameworks::{Framework, Placed, Stub, is_among, row, sql, with_symbols};

pub static GORM: Framework = Framework {
    // Tags need no import, and nor does a query on a handle from another package.
    is_ambient: true,
    stub: Some(Stub { reads: READS, writes: WRITES, ..Stub::new(include_str!("gorm.stub")) }),
    wiring,
    calls: |symbol| !symbol.owner.is_empty() && is_among(CALLBACKS, symbol.name),
    ..Framework::new("gorm", "gorm.io/gorm github.com/jinzhu/gorm", "gorm.io/gorm github.com/jinzhu/gorm")
};

const READS: &str = "Model Find FindInBatches First FirstOrInit Last Take Count";
const WRITES: &str = "Create CreateInBatches FirstOrCreate Save Update Updates UpdateColumn UpdateColumns Delete";
/// The methods whose first argument is SQL that names columns.
const WITH_COLUMNS: &str = "Where Or Not Select Order Group Pluck Update UpdateColumn";
const CALLBACKS: &str = "TableName BeforeSave BeforeCreate BeforeUpdate BeforeDelete AfterSave AfterCreate \
    AfterUpdate AfterDelete AfterFind GormDataType GormDBDataType GormValue";
const BASE_COLUMNS: [&str; 4] = ["id", "created_at", "updated_at", "deleted_at"];
/// A longer chain is not followed.
const MAX_CHAIN: usize = 32;

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    let mut chains = FxHashSet::default();
    for call in calls_with(root, &[".Model(", ".Table(", ".Where(", ".AutoMigrate("]) {
        let last = iter::successors(Some(call), |call| next_in_chain(*call)).take(MAX_CHAIN).last().unwrap_or(call);
        if call.name == "AutoMigrate" {
            placed.extend(call.arguments().filter_map(migrated_model));
        } else if chains.insert(last.node.end()) {
            add_chain(&Vec::from_iter(last.chain().take(MAX_CHAIN)), &mut placed);
        }
    }
    let mut rows = with_symbols(placed, definitions);
    if root.text().contains("gorm") || root.text().contains(" TableName()") {
        rows.extend(models(root));
    }
    rows
}

/// The row for `&User{}` among the arguments of `AutoMigrate`.
fn migrated_model(argument: Node) -> Option<Placed> {
    let name = argument.descendants().find(|node| node.kind() == "type_identifier")?;
    let model = row(Wire::Table, name.line(), MODEL, &plural(&snake_case(name.text())));
    Some(Placed::at(name, Wiring { target: name.text().into(), target_line: name.line(), ..model }))
}

/// The calls are given last first. The edge to the model is on the line of `Model`, or else on that of the last call.
fn add_chain(chain: &[Call], placed: &mut Vec<Placed>) {
    let source = chain.iter().find(|call| is_among("Model Table", call.name)).unwrap_or(&chain[0]);
    let Some(place) = name_of(*source) else { return };
    let written_name = source.argument(0).filter(|name| source.name == "Table" && is_string(*name));
    let table = written_name.and_then(|name| unquoted(name.text()).split(' ').next()).unwrap_or_default();
    let verb = if chain.iter().any(|call| is_among(WRITES, call.name)) { WRITE } else { READ };
    let mut of_table = Access { verb, table, place }.of_table();
    if table.is_empty() {
        of_table.row.owner = INSTEAD.into();
    }
    if !table.is_empty() || (verb == WRITE && source.name == "Model") {
        placed.push(of_table);
    }
    for call in chain.iter().filter(|call| is_among(WITH_COLUMNS, call.name)) {
        let Some(text) = call.argument(0).filter(|text| is_string(*text)) else { continue };
        let mark = if verb == WRITE && !call.name.starts_with("Update") { ";" } else { "" };
        let target = format!("{mark}{}", sql::plain_columns(text.text().trim_matches(['"', '`'])).join(","));
        let query = Wiring { target, target_line: place.line(), ..row(Wire::Query, text.line(), verb, table) };
        placed.push(Placed::at(place, query));
    }
}

fn models(root: Node) -> Vec<Wiring> {
    let table_names: FxHashMap<&str, &str> = root.children().filter_map(table_name).collect();
    let types = root.children().filter(|node| node.kind() == "type_declaration").flat_map(Node::children);
    let structs: Vec<Node> = types.filter(|spec| spec.child("struct_type").is_some()).collect();
    let all_fields = structs.iter().flat_map(|spec| fields(*spec));
    let embedded: FxHashSet<&str> =
        all_fields.filter(|field| field.field("name").is_none()).map(|field| field.text_of("type")).collect();

    let mut rows = Vec::new();
    for spec in structs {
        let name = spec.text_of("name");
        let has_base = fields(spec).any(|field| field.text_of("type") == "gorm.Model");
        let has_tags = fields(spec).any(|field| field.text_of("tag").contains("gorm:"));
        let is_base = embedded.contains(name) || name == "Model" || name.starts_with("Base");
        let table = match table_names.get(name) {
            Some(table) => (*table).to_owned(),
            None if !has_base && !has_tags => continue,
            None if is_base => String::new(),
            None => plural(&snake_case(name)),
        };
        rows.push(Wiring { symbol: name.into(), ..row(Wire::Table, spec.line(), MODEL, &table) });
        if has_base {
            let of_base = |column| Wiring { symbol: name.into(), ..row(Wire::Column, spec.line(), MODEL, column) };
            rows.extend(BASE_COLUMNS.map(of_base));
        }
        // `AuthorID` beside `Author` shows that the latter is an association.
        let keys: FxHashSet<&str> = fields(spec).filter_map(|field| field.text_of("name").strip_suffix("ID")).collect();
        for field in fields(spec).filter(|field| is_column(*field) && !keys.contains(field.text_of("name"))) {
            for own_name in field.fields("name").map(Node::text).filter(|name| name.starts_with(char::is_uppercase)) {
                let column = setting(field, "column:").map_or_else(|| snake_case(own_name), str::to_owned);
                rows.push(Wiring {
                    symbol: format!("{name}.{own_name}"),
                    ..row(Wire::Column, field.line(), MODEL, &column)
                });
            }
        }
    }
    rows
}

fn fields(spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    children(spec.child("struct_type").and_then(Node::first))
}

/// Reads `func (User) TableName() string { return "people" }`.
fn table_name(method: Node<'_>) -> Option<(&str, &str)> {
    if method.text_of("name") != "TableName" {
        return None;
    }
    let owner = method.field("receiver")?.descendants().find(|node| node.kind() == "type_identifier")?;
    let table = method.field("body")?.descendants().find(|node| is_string(*node))?;
    Some((owner.text(), unquoted(table.text())))
}

/// What follows `key` in the field's `gorm` tag.
fn setting<'t>(field: Node<'t>, key: &str) -> Option<&'t str> {
    let tag = field.text_of("tag").split_once("gorm:\"")?.1.split('"').next()?;
    tag.split(';').find_map(|setting| setting.trim().strip_prefix(key))
}

/// A field that holds other models is an association. A type of the program's own is taken for one, if it is in a
/// list, is pointed to, or has the field's name, and no tag gives the field a column.
fn is_column(field: Node) -> bool {
    let has = |keys: &str| keys.split(' ').any(|key| setting(field, key).is_some());
    if has("foreignKey foreignkey ForeignKey many2many polymorphic embedded") || setting(field, "-") == Some("") {
        return false;
    }
    let written = field.text_of("type");
    let named = written.trim_start_matches(['[', ']', '*']);
    let (package, name) = named.rsplit_once('.').unwrap_or(("", named));
    let is_own_type =
        name.starts_with(char::is_uppercase) && !is_among("time sql gorm uuid datatypes decimal", package);
    let may_be_association = written.starts_with(['[', '*']) || name.starts_with(field.text_of("name"));
    !(is_own_type && may_be_association) || has("column: type: serializer: size: default:")
}

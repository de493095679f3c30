//! Knows JPA: which tables and columns its entities have, and what an `EntityManager` gives.
//!
//! Invariant: a name that no annotation gives is in snake case, as Spring Boot makes it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::kinds::Kind;
use crate::base::text::whole_words;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{Decorator, column_row, model_row, snake_case};
use crate::semantics::frameworks::tables::MAY_SHARE;
use crate::semantics::frameworks::{Declared, Framework, Stub};

pub static JPA: Framework = Framework {
    stub: Some(Stub {
        globals: "EntityManager TypedQuery",
        reads: "find",
        writes: "persist merge remove",
        ..Stub::new(include_str!("jpa.stub"))
    }),
    wiring,
    calls,
    ..Framework::new(
        "jpa",
        "jakarta.persistence javax.persistence",
        "jakarta.persistence javax.persistence spring-boot-starter-data-jpa",
    )
};

/// What marks a field whose values are kept elsewhere, or nowhere.
const NO_COLUMN: &str = "Transient OneToMany ManyToMany ElementCollection Embedded EmbeddedId JoinTable Formula";

fn wiring(_: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut rows = Vec::new();
    let mut models = FxHashSet::default();
    for class in definitions.iter().filter(|definition| definition.kind == Kind::Class) {
        if let Some(row) = table_row(class) {
            models.insert(class.qualified.as_str());
            rows.push(row);
        }
    }
    let by_name: FxHashMap<String, &Definition> =
        definitions.iter().map(|definition| (definition.qualified.to_lowercase(), definition)).collect();
    for field in definitions.iter().filter(|definition| definition.kind == Kind::Field && !definition.has_accessors) {
        let owner = field.qualified.rsplit_once('.').map_or("", |(owner, _)| owner);
        if models.contains(owner) && whole_words(&field.signature, "transient").next().is_none() {
            // The annotations can stand on the getter.
            let getter = by_name.get(&format!("{owner}.get{}", field.name).to_lowercase());
            rows.extend(column_name(field, getter.copied()).map(|name| column_row(field, &name)));
        }
    }
    rows
}

fn table_row(class: &Definition) -> Option<Wiring> {
    if Decorator::on(class, "MappedSuperclass").is_some() {
        return Some(model_row(class, "", ""));
    }
    let entity = Decorator::on(class, "Entity")?.string("name").unwrap_or(&class.name);
    Some(match Decorator::on(class, "Table").and_then(|table| table.string("name")) {
        Some(table) => model_row(class, table, entity),
        None => Wiring { owner: MAY_SHARE.into(), ..model_row(class, &snake_case(entity), entity) },
    })
}

fn column_name(field: &Definition, getter: Option<&Definition>) -> Option<String> {
    let annotation =
        |names: &str| Decorator::on(field, names).or(getter.and_then(|getter| Decorator::on(getter, names)));
    let relation = annotation("ManyToOne OneToOne");
    if annotation(NO_COLUMN).is_some() || relation.as_ref().is_some_and(|relation| relation.has_word("mappedBy")) {
        return None;
    }
    if let Some(name) = annotation("Column JoinColumn").and_then(|column| column.string("name")) {
        return Some(name.into());
    }
    Some(snake_case(&field.name) + if relation.is_some() { "_id" } else { "" })
}

/// JPA makes an entity with its constructor, and fills it through its fields or accessors.
fn calls(symbol: &Declared) -> bool {
    let is_accessor = ["get", "set", "is"].iter().any(|prefix| symbol.name.starts_with(prefix));
    let is_mapped = || ["@Entity", "@MappedSuperclass", "@Embeddable"].iter().any(|mark| symbol.file.contains(mark));
    (is_accessor || matches!(symbol.kind, Kind::Constructor | Kind::Field)) && is_mapped()
}

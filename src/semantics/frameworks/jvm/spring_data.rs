//! Knows Spring's container and Spring Data: what `getBean` and a repository give, and what the name of a derived
//! query such as `findByLastName` reads.

use crate::base::kinds::{EdgeKind, Kind};
use crate::base::words;
use crate::semantics::extract::{Collector, Node, lexemes};
use crate::semantics::facts::{Expr, ExprId, Space};
use crate::semantics::frameworks::reading::{Hooks, Host};
use crate::semantics::frameworks::{Declared, Framework, Stub, is_among};

pub static SPRING_DATA: Framework = Framework {
    stub: Some(Stub {
        globals: "JpaRepository CrudRepository ListCrudRepository PagingAndSortingRepository JpaSpecificationExecutor \
            ApplicationContext",
        reads: "findById findByIdOrNull findAll findAllById findOne existsById count getReferenceById getById getOne",
        writes: "save saveAll saveAndFlush saveAllAndFlush insert delete deleteById deleteAll deleteAllById \
            deleteAllInBatch deleteAllByIdInBatch",
        ..Stub::new(include_str!("spring_data.stub"))
    }),
    hooks: Hooks { function: method, ..Hooks::NONE },
    calls,
    ..Framework::new("spring-data", "org.springframework", "org.springframework")
};

const READING_VERBS: &str = "find read get query search stream count exists";
const WRITING_VERBS: &str = "delete remove save";
/// The words that can follow a property in the name of a query.
const OPERATORS: &str = "Is Equals Between Less Greater Than Equal After Before Null Not Like Starting Starts Ending \
    Ends With Containing Contains In True False Ignore Ignoring Case All Empty Exists Near Within Regex Matches";
/// A longer property is not tried as a path.
const MAX_WORDS: usize = 8;

fn method(host: &mut dyn Host, method: Node) {
    let out = host.out();
    let name = out.definition().name.clone();
    let has_code = method.field("body").or(method.child("function_body")).is_some();
    let has_query = out.definition().decorators.iter().any(|written| written.contains("Query"));
    if has_code || has_query {
        return;
    }
    let words: Vec<&str> = words::pieces(&name).collect();
    let kind = match words.first() {
        Some(verb) if is_among(READING_VERBS, verb) => EdgeKind::Read,
        Some(verb) if is_among(WRITING_VERBS, verb) => EdgeKind::Write,
        _ => return,
    };
    let Some(entity) = entity_of(method) else { return };
    let line = method.field("name").or(method.child("simple_identifier")).unwrap_or(method).line();
    let class = out.dotted(entity, Space::TYPE);
    out.refer_on_line(kind, class, line);

    let instance = out.instance(class);
    let criteria = words.iter().position(|word| *word == "By").map_or(&[][..], |by| &words[by + 1..]);
    for mut property in criteria.split(|word| is_among("And Or By Asc Desc", word)) {
        // `Order` is a part of `OrderBy`, unless the name ends with it.
        let is_last = property.as_ptr_range().end == criteria.as_ptr_range().end;
        if !is_last && let [rest @ .., "Order"] = property {
            property = rest;
        }
        if (1..=MAX_WORDS).contains(&property.len()) {
            refer_to_property(out, instance, property, line);
        }
    }
}

/// The first type argument of a supertype such as `JpaRepository<Owner, Integer>`.
fn entity_of(method: Node<'_>) -> Option<&str> {
    let body = method.parent()?;
    let interface = body.parent().filter(|owner| owner.has_token("interface"))?;
    let header = lexemes::split(interface.source_between(interface.start(), body.start()));
    let supertypes = &header[header.iter().position(|word| matches!(*word, "extends" | ":"))?..];
    let found = supertypes.windows(4).find(|run| run[0].ends_with("Repository") && run[1] == "<" && run[3] != ".")?;
    Some(found[2])
}

/// `AddressZipCodeIn` can mean the field `addressZipCodeIn` or `addressZipCode`, or else the `zipCode` of the
/// `address`. The longest name that the entity has is meant.
fn refer_to_property(out: &mut Collector, entity: ExprId, words: &[&str], line: u32) {
    let operators = words.iter().skip(1).rev().take_while(|word| is_among(OPERATORS, word)).count();
    let plain = &words[..words.len() - operators];
    let mut own: Vec<ExprId> = Vec::new();
    let mut innermost = Vec::new();
    // The likeliest name comes first, since a delta reports the first as missing.
    for length in [plain.len()].into_iter().chain(plain.len() + 1..=words.len()).chain((1..plain.len()).rev()) {
        let field = out.member(entity, &field_name(&words[..length]), Space::VALUE);
        own.push(field);
        if length < plain.len() {
            innermost.push(out.member(field, &field_name(&plain[length..]), Space::VALUE));
        }
    }
    for options in [own, innermost].into_iter().filter(|options| !options.is_empty()) {
        let field = out.add(Expr::FirstField(options.into()));
        out.refer_on_line(EdgeKind::Read, field, line);
    }
}

fn field_name(words: &[&str]) -> String {
    let mut name = words.concat();
    if let Some(first) = name.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    name
}

/// Spring implements each repository, and binds and shows the properties of beans by their accessors.
fn calls(symbol: &Declared) -> bool {
    let is_repository = symbol.kind == Kind::Interface && symbol.code.contains("Repository<");
    let is_fragment = symbol.kind == Kind::Class && symbol.name.contains("Repository") && symbol.name.ends_with("Impl");
    let is_accessor = ["get", "set", "is"].iter().any(|prefix| symbol.name.starts_with(prefix));
    let is_bound = is_accessor && symbol.file.contains("@ConfigurationProperties");
    is_repository || is_fragment || is_bound
}

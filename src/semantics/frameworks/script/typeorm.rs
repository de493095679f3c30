//! Knows TypeORM: its entities, and the repositories and managers that read and write them.

use crate::base::kinds::Kind;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::mappers::{
    Access, Decorator, calls_with, column_row, entries, model_row, name_of, snake_case,
};
use crate::semantics::frameworks::tables::{READ, UNLESS_SHARED};
use crate::semantics::frameworks::{Framework, Stub, is_among, with_symbols};

pub static TYPEORM: Framework = Framework {
    stub: Some(Stub {
        reads: "find findBy findByIds findAndCount findAndCountBy findOne findOneBy findOneOrFail findOneByOrFail \
            count countBy exists existsBy getOne getOneOrFail getMany getManyAndCount getCount getRawOne getRawMany",
        writes: "save remove softRemove insert update upsert delete softDelete restore increment decrement clear",
        ..Stub::new(include_str!("typeorm.stub"))
    }),
    wiring,
    calls: |symbol| symbol.code.contains("MigrationInterface") || symbol.code.contains("(queryRunner"),
    ..Framework::new("typeorm", "typeorm", "typeorm")
};

const COLUMNS: &str = "Column PrimaryColumn PrimaryGeneratedColumn CreateDateColumn UpdateDateColumn \
    DeleteDateColumn VersionColumn ViewColumn";

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut rows = conditions(root, definitions);
    for definition in definitions.iter().filter(|definition| !definition.decorators.is_empty()) {
        if definition.kind == Kind::Field {
            rows.extend(column_name(definition).map(|name| column_row(definition, &name)));
        } else if let Some(entity) = Decorator::on(definition, "Entity ViewEntity") {
            let written = entity.first_string().or(entity.string("name"));
            rows.push(model_row(definition, &written.map_or_else(|| snake_case(&definition.name), str::to_owned), ""));
        } else if Decorator::on(definition, "ChildEntity").is_some() {
            rows.push(Wiring { owner: UNLESS_SHARED.into(), ..model_row(definition, "", "") });
        }
    }
    rows
}

fn column_name(field: &Definition) -> Option<String> {
    if Decorator::on(field, "OneToMany ManyToMany").is_some() {
        return None;
    }
    let (decorator, suffix) = match Decorator::on(field, COLUMNS) {
        Some(column) => (column, ""),
        None => (Decorator::on(field, "JoinColumn").or(Decorator::on(field, "ManyToOne"))?, "Id"),
    };
    Some(decorator.string("name").map_or_else(|| format!("{}{suffix}", field.name), str::to_owned))
}

/// The columns in `findOneBy({ email })` and in `find({ where: { email } })`. The call's edge says whose they are.
fn conditions(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    for call in calls_with(root, &[".find", ".count", ".exists"]) {
        let (Some(place), Some(arguments)) = (name_of(call), call.node.field("arguments")) else { continue };
        let mut fields = entries(arguments);
        if !call.name.contains("By") {
            fields.retain(|(key, _)| is_among("where select order", key.text()));
            fields = fields.into_iter().filter_map(|(_, value)| value).flat_map(entries).collect();
        }
        let access = Access { verb: READ, table: "", place };
        placed.extend(fields.into_iter().map(|(key, _)| access.of_column(key, false)));
    }
    with_symbols(placed, definitions)
}

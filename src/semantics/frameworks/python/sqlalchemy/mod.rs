//! Knows SQLAlchemy, with SQLModel and Flask-SQLAlchemy, which are built on it, and the migrations of Alembic.
//!
//! `sqlalchemy.stub` has the types, `models` the relationships, `sessions` the queries, and `tables` and `alembic` the
//! tables and columns.

mod alembic;
mod models;
mod sessions;
mod tables;

use super::pydantic::MODEL_MEMBERS;
use crate::base::kinds::Kind;
use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{ClosedClasses, Framework, Stub};

/// A project makes its own `db`, `Base` and sessions, and its other modules import only those. So this goes by shape.
pub static SQLALCHEMY: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub {
        globals: "_Session _Query _WriteOnly _Declarative _SQLAlchemyOn",
        reads: "select select_from join outerjoin query get get_one get_or_404 refresh filter filter_by all first one \
            one_or_none first_or_404 one_or_404 count paginate",
        writes: "add add_all merge delete update insert bulk_save_objects bulk_insert_mappings bulk_update_mappings",
        ..Stub::new(include_str!("sqlalchemy.stub"))
    }),
    closed_classes: &[
        ClosedClasses { names: "DeclarativeBase", members: "metadata registry query_class type_annotation_map" },
        ClosedClasses { names: "SQLModel", members: MODEL_MEMBERS },
    ],
    hooks: Hooks {
        class: |host, class| models::read_class(host.out(), class),
        call: |host, call| models::read_call(host.out(), call).or_else(|| sessions::read_call(host.out(), call)),
        ..Hooks::NONE
    },
    wiring: |root, _| tables::rows(root),
    calls: |symbol| symbol.kind == Kind::Method && symbol.code.trim_start().starts_with("@declared_attr"),
    ..Framework::new("sqlalchemy", "sqlalchemy sqlmodel flask_sqlalchemy", "sqlalchemy sqlmodel flask-sqlalchemy")
};

pub static ALEMBIC: Framework = Framework {
    wiring: |root, _| alembic::rows(root),
    calls: alembic::calls,
    ..Framework::new("alembic", "alembic", "alembic flask-migrate")
};

//! Lists the frameworks of Python.

mod celery;
mod django;
mod factory_boy;
mod fastapi;
mod flask;
mod flask_login;
mod flask_resources;
mod jinja;
mod loops;
mod pydantic;
mod rest_framework;
mod route_names;
mod signals;
mod sqlalchemy;
pub mod syntax;
mod tools;

use super::Frameworks;
pub use jinja::read_template;

pub static ALL: Frameworks = Frameworks {
    all: &[
        &celery::CELERY,
        &django::DJANGO,
        &django::DJANGO_NAMES,
        &factory_boy::FACTORY_BOY,
        &fastapi::FASTAPI,
        &flask::FLASK,
        &flask_login::FLASK_LOGIN,
        &jinja::JINJA,
        &pydantic::PYDANTIC,
        &rest_framework::REST_FRAMEWORK,
        &signals::SIGNALS,
        &sqlalchemy::ALEMBIC,
        &sqlalchemy::SQLALCHEMY,
        &tools::CLICK,
        &tools::GUNICORN,
        &tools::PYTEST,
    ],
    chains: false,
};

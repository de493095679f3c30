//! Knows Django, and the parts of its REST framework that follow Django's own patterns.
//!
//! | Job | Files |
//! |---|---|
//! | Which values have which types | `django.stub`, `models`, `relations`, `views`, `users` |
//! | Which strings and keywords name symbols | `queries`, `options`, `settings` |
//! | Routes and their names | `urls` |
//! | Tables and columns | `tables`, `migrations` |
//! | What Django calls, and the names that it derives | `conventions` |

mod conventions;
mod migrations;
mod models;
mod options;
mod queries;
mod relations;
mod settings;
mod tables;
mod urls;
mod users;
mod views;

use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{Framework, Routing, Stub};
pub use models::instance_of_model;

/// The stub's method that gives one row of a query, or a model itself.
const ROW: &str = "__row__";
/// The stub's method that gives the model of a view, a form, a serializer or an admin class.
const MODEL: &str = "__model__";

pub static DJANGO: Framework = Framework {
    stub: Some(Stub {
        globals: "_Model _Manager _Refining _User _ModelView _ModelForm _FormView _SerializerView",
        reads: "all filter exclude order_by select_related prefetch_related select_for_update annotate distinct only \
            defer values values_list get aget first afirst last alast earliest aearliest latest alatest count acount \
            exists aexists aggregate aaggregate in_bulk ain_bulk iterator aiterator raw dates datetimes \
            refresh_from_db arefresh_from_db get_object get_queryset get_object_or_404 aget_object_or_404 \
            get_list_or_404 aget_list_or_404",
        writes: "save asave delete adelete create acreate get_or_create aget_or_create update_or_create \
            aupdate_or_create update aupdate bulk_create abulk_create bulk_update abulk_update create_user \
            create_superuser",
        ..Stub::new(include_str!("django.stub"))
    }),
    known_bases: "models.Model",
    closed_classes: &models::CLOSED_CLASSES,
    hooks: Hooks {
        class: |host, class| {
            models::read_class(host.out(), class);
            views::read_class(host.out(), class);
        },
        field: |host, assignment| {
            let out = host.out();
            relations::read_field(out, assignment).or_else(|| models::read_field(out, assignment))
        },
        call: |host, call| {
            let out = host.out();
            views::read_call(out, call);
            models::read_call(out, call).or_else(|| users::read_call(out, call))
        },
        member: |host, access, value| users::read_member(host.out(), access, value),
        annotated: |host, parameter| views::read_parameter(host.out(), parameter.node, parameter.name),
        ..Hooks::NONE
    },
    routing: Some(Routing { new_router: |_, _| None, visit: urls::visit }),
    wiring: |root, _| [urls::rows(root), tables::rows(root), migrations::rows(root)].concat(),
    calls: conventions::calls,
    derived_names: conventions::derived_names,
    ..Framework::new("django", "django rest_framework rest_framework_nested rest_framework_extensions", "django")
};

/// A query, a class of options and a module of settings often import nothing of Django's, so they go by their shape.
pub static DJANGO_NAMES: Framework = Framework {
    is_ambient: true,
    hooks: Hooks {
        field: |host, assignment| {
            options::read_option(host.out(), assignment);
            settings::read_setting(host.out(), assignment);
            None
        },
        call: |host, call| {
            queries::read_call(host.out(), call);
            settings::read_call(host.out(), call);
            None
        },
        member: |host, access, _| {
            settings::read_use(host.out(), access);
            None
        },
        variable: |host, assignment| settings::read_setting(host.out(), assignment),
        ..Hooks::NONE
    },
    ..Framework::new("django-names", "", "")
};

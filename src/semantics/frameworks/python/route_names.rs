//! Records a use of a route's name, as Django's `reverse` and Flask's `url_for` make one.

use crate::base::kinds::Wire;
use crate::semantics::facts::Wiring;
use crate::semantics::frameworks::scan::Scan;
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{ANY_METHOD, http_method, row};

pub fn add_use_of_name<'t>(scan: &mut Scan<'t>, call: Call<'t>, name: &str) {
    // The call around it may tell the method, as in `client.post(url_for("cart"))`.
    let outer = call.node.parent().and_then(|list| Call::of(list.parent()?));
    let method = match outer.map_or("", |outer| outer.name) {
        "redirect" => "GET",
        other => http_method(other).unwrap_or(ANY_METHOD),
    };
    scan.add(call.node, Wiring { target: name.into(), ..row(Wire::Request, call.node.line(), method, "") });
}

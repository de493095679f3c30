//! Knows what Angular injects, what its signals hold, and which methods of a class it calls.

use super::templates::visit_angular_class;
use crate::base::kinds::Kind;
use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{Declared, Framework, Stub, is_among};

/// The methods of its interfaces for components, pipes, guards, interceptors and form controls.
const CALLED_METHODS: &str = "ngOnInit ngOnChanges ngDoCheck ngOnDestroy ngAfterContentInit ngAfterContentChecked \
    ngAfterViewInit ngAfterViewChecked ngDoBootstrap transform canActivate canActivateChild canDeactivate canLoad \
    canMatch resolve intercept handleError validate writeValue registerOnChange registerOnTouched \
    registerOnValidatorChange setDisabledState";

pub static ANGULAR: Framework = Framework {
    stub: Some(Stub::new(include_str!("angular.stub"))),
    hooks: Hooks { class: visit_angular_class, ..Hooks::NONE },
    calls,
    ..Framework::new("Angular", "@angular/core @angular/common @angular/router", "@angular/core")
};

fn calls(symbol: &Declared) -> bool {
    symbol.kind == Kind::Method && is_among(CALLED_METHODS, symbol.name) && symbol.file.contains("@angular/")
}

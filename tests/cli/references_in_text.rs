//! `sdl references` reads the stored text for the uses that the index has no rows for.

use crate::sandbox::Sandbox;

/// `project` has a `-- PATH --` line before each file.
fn built(project: &str) -> Sandbox {
    let files: Vec<(&str, &str)> = project.split("\n-- ").filter_map(|file| file.split_once(" --\n")).collect();
    let folder = Sandbox::folder(&files);
    folder.sdl("build");
    folder
}

/// Each use as `file:line label`. A candidate ends in a question mark.
fn uses(folder: &Sandbox, symbol: &str) -> String {
    let found = folder.json(&format!("references {symbol} --json"));
    let mut entries = Vec::new();
    for (list, label, mark) in [("references", "kind", ""), ("candidates", "why", "?")] {
        for entry in found[list].as_array().unwrap() {
            let (file, label) = (entry["file"].as_str().unwrap(), entry[label].as_str().unwrap());
            entries.push(format!("{file}:{} {label}{mark}", entry["line"]));
        }
    }
    entries.join(", ")
}

const C: &str = r#"
-- cart.h --
int total(int n);
extern int limit;
#define SIZE_OF(cart) ((cart)->size)
struct cart { int size; };
-- cart.c --
int limit = 3;
static int step(void);
int total(int n) { return step(); }
static int step(void) { return 1; }
-- main.c --
#include "cart.h"
static int step(void);
static int step(void) { return total(1); /* total */ }
int other(int total) {
  return total + 1;
}
-- shelf.hpp --
class Shelf { public: void add(int n);
  void add(int n, int m); };
class Bin { public: void add(int n); };
-- shelf.cpp --
#include "shelf.hpp"
void Shelf::add(int n) {}
void Shelf::add(int n, int m) {}
void Bin::add(int n) {}
"#;

#[test]
fn a_prototype_is_a_reference_but_no_caller() {
    let folder = built(C);
    assert_eq!(uses(&folder, "total"), "cart.h:1 declaration, main.c:3 call");
    assert_eq!(uses(&folder, "limit"), "cart.h:2 declaration");
    assert_eq!(uses(&folder, "cart.c:step"), "cart.c:2 declaration, cart.c:3 call");
    assert_eq!(uses(&folder, "Bin.add"), "shelf.hpp:3 declaration");
    assert_eq!(uses(&folder, "shelf.cpp:Shelf.add(int,int)"), "shelf.hpp:2 declaration?");
    assert_eq!(folder.json("references total --json")["complete"], true);
    assert!(folder.sdl("callers total").contains("1 caller"));
}

const DJANGO: &str = r#"
-- requirements.txt --
Django==5.1
-- shop/models.py --
from django.db import models
class Owner(models.Model):
    email = models.CharField()
    @property
    def label(self): return ""
class Parcel(models.Model):
    owner = models.ForeignKey(Owner, related_name="parcels")
def notify(): pass
-- shop/views.py --
from shop.models import Owner
def show(request, one: Owner):
    """Uses Owner.email."""
    email = request.POST["email"]
    print("email")
    send({"email": email}, "an email")
    send(email)  # email
    request.parcels.all()
    return one.label
def hourly(schedule):
    schedule("shop.models.notify")
    schedule("other.notify")
    schedule("Parcel.id")
-- AndroidManifest.xml --
<activity android:name=".Parcel" />
-- form.html --
<p>email</p>
<input name="email">
-- jobs.yaml --
hourly: shop.models:notify
"#;

#[test]
fn keys_and_paths_in_strings_are_candidates_but_prose_and_locals_are_not() {
    let folder = built(DJANGO);
    assert_eq!(uses(&folder, "Owner.email"), "form.html:2 string?, shop/views.py:4 string?, shop/views.py:6 string?");
    assert_eq!(uses(&folder, "notify"), "jobs.yaml:1 string?, shop/views.py:11 string?");
    assert_eq!(uses(&folder, "Parcel.owner"), "shop/views.py:8 derived-name?");
    assert_eq!(uses(&folder, "Parcel"), "AndroidManifest.xml:1 string?, shop/views.py:13 string?");
    assert_eq!(uses(&folder, "Owner.label"), "shop/views.py:9 read");
}

const LARAVEL: &str = r#"
-- composer.json --
{"require": {"laravel/framework": "^12"}}
-- Post.php --
<?php
use Illuminate\Database\Eloquent\Model;
class Post extends Model {
    public function scopePublished($query) {}
}
class Mailer { public function deliver() {} }
/** @method static void deliver() */
class Mail extends Illuminate\Support\Facades\Facade {}
-- feed.php --
<?php
function feed($published) {
    Post::query()->published();
    Mail::deliver();
}
-- menu.js --
function toggle() {}
-- menu.blade.php --
<p>toggle {{ $menu->toggle() }}</p>
<button @click="toggle()">
"#;

#[test]
fn what_magic_methods_pass_on_and_what_a_page_runs_are_candidates() {
    let folder = built(LARAVEL);
    assert_eq!(uses(&folder, "scopePublished"), "feed.php:3 call");
    assert_eq!(uses(&folder, "deliver"), "Post.php:7 declaration?, feed.php:4 unknown-receiver?");
    assert_eq!(uses(&folder, "toggle"), "menu.blade.php:2 text?");
}

const GENERATED: &str = r#"
-- global.d.ts --
declare namespace Cypress {
  interface Chainable { login(name: string): void; }
}
-- cart.cy.ts --
import { visit } from "./visit";
cy.login("ann");
-- Shop.java --
import dagger.Component;
@Component interface Shop { int till(); }
class Main { int run() { return DaggerShop.create().till(); } }
-- shop/Size.kt --
package shop
enum class Size { SMALL }
-- Order.kt --
import shop.Size.SMALL
-- state.rs --
pin_project! {
    #[project = StateProj]
    enum State { Waiting { since: u32 } }
}
fn poll(state: StateProj) {
    match state { StateProj::Waiting { .. } => {} }
}
"#;

#[test]
fn members_of_generated_and_augmented_types_are_candidates() {
    let folder = built(GENERATED);
    assert_eq!(uses(&folder, "login"), "cart.cy.ts:2 text?");
    assert_eq!(uses(&folder, "till"), "Shop.java:3 text?");
    assert_eq!(uses(&folder, "Waiting"), "state.rs:6 text?");
    assert_eq!(uses(&folder, "shop/Size.kt:Size"), "Order.kt:1 text?");
}

#[cfg(feature = "all-languages")]
const MANY_LANGUAGES: &str = r#"
-- schema.graphqls --
type Receipt { id: ID }
-- tables.sql --
CREATE TABLE orders (id int);
-- Orders.java --
import shop.types.Receipt;
interface Orders {
    String ALL = "SELECT id FROM orders";
    String HINT = "Select from your orders";
    Receipt settle(int orders);
}
-- Orders.xml --
<update id="settle">
  update orders set paid = 1
</update>
-- lib.sh --
prepare() { :; }
-- run-test --
#!/bin/sh
# prepare first
prepare
"#;

#[test]
#[cfg(feature = "all-languages")]
fn schemas_mappers_and_scripts_without_an_extension_are_searched() {
    let folder = built(MANY_LANGUAGES);
    assert_eq!(uses(&folder, "Receipt"), "Orders.java:1 derived-name?, Orders.java:5 derived-name?");
    assert_eq!(uses(&folder, "tables.sql:orders"), "Orders.java:3 string?, Orders.xml:2 string?");
    assert_eq!(uses(&folder, "settle"), "Orders.xml:1 string?");
    assert_eq!(uses(&folder, "prepare"), "run-test:3 text?");
}

const FRONT_END: &str = r#"
-- Card.tsx --
export function Card() { return null; }
export const Page = () => (
  <Card>
  </Card>
);
-- form_controller.js --
export default class { cancel() {} }
function escape() {}
export const tools = { escape };
-- plugin.js --
export default (tools) => tools.escape();
-- form.html.erb --
<form data-action="keydown.esc->form#cancel" class="wide spinner">
<a href="/help#cancel" class="spinner-small">cancel the spinner-less form</a>
-- form.css --
.spinner { color: red }
"#;

#[test]
fn closing_tags_actions_and_styles_are_found() {
    let folder = built(FRONT_END);
    assert_eq!(uses(&folder, "Card"), "Card.tsx:3 call, Card.tsx:4 closing-tag");
    assert_eq!(uses(&folder, "cancel"), "form.html.erb:1 string?");
    assert_eq!(uses(&folder, "escape"), "form_controller.js:3 reference, plugin.js:1 text?");
    #[cfg(feature = "all-languages")]
    assert_eq!(uses(&folder, "spinner"), "form.html.erb:1 text?");
}

const INITIALIZER: &str = r#"
-- Cart.java --
class Rates { static int load() { return 1; } }
class Cart {
    int rate = Rates.load();
}
"#;

#[test]
fn a_trace_from_a_class_follows_the_initializers_of_its_fields() {
    let folder = built(INITIALIZER);
    let callees = folder.sdl(r#"call trace_call_path {"functionName":"Cart.java:Cart","direction":"outbound"} --text"#);
    assert!(callees.contains(">1 Cart.java:Rates.load()"), "{callees}");
    let chain = folder.json(r#"call trace_call_path {"functionName":"Cart.java:Cart","to":"load"}"#);
    assert_eq!(chain["found"], true);
}

#[test]
fn a_list_is_not_complete_without_the_text() {
    let folder = built(INITIALIZER);
    folder.sdl("build --no-source");
    assert!(folder.sdl("references load").contains("no source text"));
}

const MENTIONS: &str = r#"
-- cart.py --
import functools

@functools.cache
def grand_total(prices):
    """Unlike `total`, this adds tax to the total."""
    return total(prices)

def total(prices):
    # The total without tax; see grand_total.
    grand_total = 0
    return grand_total
-- tests/test_cart.py --
from cart import grand_total

def test_one():
    grand_total([1])

def test_two():
    grand_total([2])
-- README.md --
The total is what you pay.
Call grand_total, or total() for less.
-- Vet.java --
class Vet {
    public int getAge() { return 1; }
}
-- templates/vet.html --
<p th:text="${vet.age}">age</p>
"#;

#[test]
fn one_reply_has_every_line_of_a_rename() {
    let folder = built(MENTIONS);
    let text = folder.sdl("references grand_total");
    let lines =
        "cart.py:grand_total L4 has 3 uses\ntests/test_cart.py: import L1, L4,7\nmentioned: README.md L2, cart.py L9\n";
    assert!(text.starts_with(lines), "{text}");
    assert_eq!(folder.json("references grand_total --json")["complete"], true);

    // A plain word is a mention only where it is marked as code.
    assert!(folder.sdl("references total").contains("\nmentioned: README.md L2, cart.py L5\n"));
    assert_eq!(uses(&folder, "Vet.getAge"), "templates/vet.html:1 derived-name?");
}

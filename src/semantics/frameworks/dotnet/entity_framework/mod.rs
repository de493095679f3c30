//! Knows Entity Framework: its sets and contexts, and the tables that they stand for.

mod migrations;
mod tables;

use super::syntax::Call;
use crate::semantics::extract::{Definition, Node};
use crate::semantics::facts::{ExprId, Space, Wiring};
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::{Framework, Stub, with_symbols};

pub static ENTITY_FRAMEWORK: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub {
        globals: "DbSet`1 DbContext IdentityDbContext IdentityDbContext`1 IdentityDbContext`3 IDbContextFactory`1 \
            ModelBuilder EntityTypeBuilder`1 EntityEntry`1",
        reads: "_each All Any AnyAsync AsAsyncEnumerable AsEnumerable AsNoTracking AsQueryable AsSplitQuery Count \
            CountAsync Find FindAsync First FirstAsync FirstOrDefault FirstOrDefaultAsync FromSql FromSqlInterpolated \
            FromSqlRaw GroupBy IgnoreQueryFilters Include LongCountAsync Max MaxAsync Min OfType OrderBy \
            OrderByDescending Select SelectMany Single SingleAsync SingleOrDefault SingleOrDefaultAsync Skip Sum \
            SumAsync Take ToArray ToArrayAsync ToDictionary ToDictionaryAsync ToList ToListAsync Where",
        writes: "Add AddAsync AddRange AddRangeAsync Remove RemoveRange Update UpdateRange",
        ..Stub::new(include_str!("entity_framework.stub"))
    }),
    hooks: Hooks { call, ..Hooks::NONE },
    wiring,
    ..Framework::new(
        "entity-framework",
        "Microsoft.EntityFrameworkCore System.Data.Entity",
        "Microsoft.EntityFrameworkCore Npgsql.EntityFrameworkCore EntityFramework",
    )
};

/// `query.ExecuteDelete()` can follow any query, so it is recorded as a context's `Update(query)`.
fn call(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    if matches!(read.name.trim_end_matches("Async"), "ExecuteDelete" | "ExecuteUpdate") {
        let out = host.out();
        let context = out.library("DbContext", Vec::new());
        let update = out.member(context, "Update", Space::CALL);
        out.refer_call(update, vec![read.receiver], Call::of(read.node)?.place);
    }
    None
}

fn wiring(root: Node, definitions: &[Definition]) -> Vec<Wiring> {
    let mut placed = Vec::new();
    let mut rows = Vec::new();
    for node in root.descendants().filter(|node| !node.is_leaf()) {
        if let Some(call) = Call::of(node) {
            migrations::add_rows(call, &mut placed);
            placed.extend(tables::configured(call));
        } else if matches!(node.kind(), "class_declaration" | "record_declaration") {
            tables::add_class(node, definitions, &mut rows);
        }
    }
    rows.extend(with_symbols(placed, definitions));
    rows
}

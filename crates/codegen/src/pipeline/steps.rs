//! Runs one CLIF pass: if it is wanted, with the analyses that it needs, and then the hook.

use super::{Clif, Hook, Job, dump};
use crate::analysis::locations::Locations;
use crate::analysis::pointers::Pointers;
use crate::analysis::uniformity::{Uniformity, Variation};
use crate::ir::context::Context;
use crate::ir::symbols::Needs;
use crate::ir::verify;
use crate::{Error, Options};

/// Each method says whether the pass changed the function.
pub(super) struct Steps<'a> {
    pub cx: Context<'a>,
    locations: &'a mut Locations,
    uniformity: &'a mut Uniformity,
    options: &'a Options,
    done: Hook<'a>,
}

impl<'a> Steps<'a> {
    pub fn new(
        Job { module, kernel, options, .. }: Job<'a>,
        clif: &'a mut Clif,
        done: Hook<'a>,
    ) -> Self {
        let Clif { func, symbols, graph, ranges, locations, uniformity } = clif;
        ranges.clear();
        locations.invalidate();
        Self {
            cx: Context { module, kernel, func, symbols, graph, ranges },
            locations,
            uniformity,
            options,
            done,
        }
    }

    pub fn needs(&self) -> Needs {
        self.cx.symbols.needs
    }

    pub fn always(
        &mut self,
        name: &'static str,
        pass: impl FnOnce(&mut Context) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        self.always_on_memory(name, false, |cx, _| pass(cx))
    }

    /// The locations are up to date if it `reads` them.
    pub fn always_on_memory(
        &mut self,
        name: &'static str,
        reads: bool,
        pass: impl FnOnce(&mut Context, &Locations) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        if reads {
            self.refresh_locations();
        }
        let changed = pass(&mut self.cx, self.locations)?;
        if changed {
            self.locations.invalidate();
        }
        self.after(name, changed)
    }

    pub fn optional(
        &mut self,
        name: &'static str,
        wanted: bool,
        pass: impl FnOnce(&mut Context) -> bool,
    ) -> Result<bool, Error> {
        let runs = wanted && self.options.runs(name);
        self.always(name, |cx| Ok(runs && pass(cx)))
    }

    /// An optional pass that keeps the locations valid.
    pub fn on_values(
        &mut self,
        name: &'static str,
        wanted: bool,
        pass: impl FnOnce(&mut Context) -> bool,
    ) -> Result<bool, Error> {
        let changed = wanted && self.options.runs(name) && pass(&mut self.cx);
        self.after(name, changed)
    }

    /// An optional pass that needs the locations, and says itself if it makes them stale.
    pub fn on_memory(
        &mut self,
        name: &'static str,
        wanted: bool,
        pass: impl FnOnce(&mut Context, &mut Locations) -> bool,
    ) -> Result<bool, Error> {
        let changed = wanted && self.options.runs(name) && {
            self.refresh_locations();
            pass(&mut self.cx, self.locations)
        };
        self.after(name, changed)
    }

    /// A pass that needs the analyses for lowering. It leaves them up to date.
    pub fn last(
        &mut self,
        name: &'static str,
        wanted: bool,
        pass: impl FnOnce(&mut Context, &Pointers, &Uniformity) -> bool,
    ) -> Result<(), Error> {
        self.refresh_uniformity();
        let changed = wanted && pass(&mut self.cx, &self.locations.pointers, self.uniformity);
        if changed {
            self.locations.invalidate();
            self.refresh_uniformity();
        }
        self.after(name, changed).map(drop)
    }

    fn refresh_uniformity(&mut self) {
        self.refresh_locations();
        let (subject, pointers) = (self.cx.subject(), &self.locations.pointers);
        let varies = |inst| Variation::of(subject, pointers, inst);
        self.uniformity.compute(subject.func, subject.graph, varies);
    }

    /// A loop that was rebuilt shows its counters only once the simplifier has left it.
    pub fn refresh_ranges(&mut self, wanted: bool) {
        let Context { func, symbols, graph, ranges, .. } = &mut self.cx;
        if wanted {
            ranges.compute(func, symbols, graph);
        }
    }

    fn refresh_locations(&mut self) {
        // Without the simplifier, nothing has yet told offsets from addresses.
        let Needs { stack, lds_apertures, .. } = self.needs();
        self.refresh_ranges(!self.options.runs("simplify") && (stack || lds_apertures));
        self.locations.refresh(self.cx.subject());
    }

    fn after(&mut self, name: &'static str, changed: bool) -> Result<bool, Error> {
        (self.done)(name, dump(self.cx.func));
        if cfg!(debug_assertions) && changed {
            let blame =
                |error| Error::internal(format!("after {name}, {error}")).in_function(self.cx.func);
            verify::verify(self.cx.func).map_err(blame)?;
        }
        Ok(changed)
    }
}

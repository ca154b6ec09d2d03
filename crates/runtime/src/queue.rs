//! Queues, whose work runs in order without the host, and the events between them.

use std::ops::Range;
use std::time::Duration;

use crate::backend::{Marker, QueueId, Transfer};
use crate::{Arg, Buffer, Device, Error, Kernel, Launch, Stats};

/// Launches and copies that run one after another, beside those of the device's other queues.
/// Dropping it waits for them.
#[derive(Debug)]
pub struct Queue {
    device: Device,
    id: QueueId,
}

impl Queue {
    pub(crate) fn new(device: &Device) -> Result<Self, Error> {
        let id = device.backend().create_queue()?;
        Ok(Self { device: device.clone(), id })
    }

    /// Launches a kernel without waiting, unless it can print. The emulator still runs it at once,
    /// and returns what it counted.
    pub fn launch(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        arguments: &[Arg],
    ) -> Result<Option<Stats>, Error> {
        self.check_owns(kernel.device(), "kernel")?;
        kernel.dispatch(self.id, launch, arguments).map(|(stats, _)| stats)
    }

    /// Copies a range of `source` to `offset` in `destination`, without waiting. Either may be
    /// [pinned](Device::allocate_pinned). The two ranges must not overlap.
    pub fn copy(
        &self,
        source: &Buffer,
        range: Range<u64>,
        destination: &Buffer,
        offset: u64,
    ) -> Result<(), Error> {
        self.check_owns(&source.device, "source")?;
        self.check_owns(&destination.device, "destination")?;
        let bytes = range.end.checked_sub(range.start);
        let bytes =
            bytes.ok_or_else(|| Error::invalid(format!("the range {range:?} runs backwards")))?;
        let (from, to) =
            (source.place_of(range.start, bytes)?, destination.place_of(offset, bytes)?);
        if from.address.abs_diff(to.address) < bytes {
            return Err(Error::invalid("the source and the destination of a copy overlap"));
        }
        if bytes > 0 {
            let done = self.device.backend().copy(self.id, Transfer { from, to, bytes })?;
            source.note_use(self.id, &done);
            destination.note_use(self.id, &done);
        }
        Ok(())
    }

    /// An event that happens once all that is now in the queue has finished.
    pub fn record(&self) -> Result<Event, Error> {
        let marker = self.device.backend().record(self.id)?;
        Ok(Event { device: self.device.clone(), marker })
    }

    /// Holds back the queue's later work until the event has happened. The host doesn't wait.
    pub fn wait_for(&self, event: &Event) -> Result<(), Error> {
        self.check_owns(&event.device, "event")?;
        self.device.backend().wait_for(self.id, &event.marker)
    }

    /// Waits for all that is in the queue. Other threads can use the device meanwhile.
    pub fn wait(&self) -> Result<(), Error> {
        self.record()?.wait()
    }

    fn check_owns(&self, device: &Device, what: &str) -> Result<(), Error> {
        match self.device.is(device) {
            true => Ok(()),
            false => {
                Err(Error::invalid(format!("the {what} belongs to another device than the queue")))
            }
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.backend().destroy_queue(self.id);
    }
}

/// A point in a [`Queue`]'s work.
#[derive(Clone, Debug)]
pub struct Event {
    device: Device,
    marker: Marker,
}

impl Event {
    /// Whether the queue has reached it. This never waits.
    pub fn has_happened(&self) -> bool {
        self.marker.is_reached()
    }

    /// Waits until it has happened. Other threads can use the device meanwhile.
    pub fn wait(&self) -> Result<(), Error> {
        self.device.wait_until(&self.marker)
    }

    /// Waits until it has happened, and says when that was. Only differences mean anything.
    ///
    /// The emulator's clock gains a nanosecond for each modelled cycle of a launch: of
    /// [`Stats::throughput_cycles`] if the launch asks for those, and else of [`Stats::cycles`].
    pub fn timestamp(&self) -> Result<Duration, Error> {
        self.wait()?;
        match &self.marker {
            Marker::Emulated(time) => Ok(*time),
            Marker::Rocr(completion) => completion.timestamp(),
        }
    }
}

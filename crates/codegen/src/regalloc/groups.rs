//! Joins webs into groups of neighbouring registers, so that every operand is a legal tuple.
//!
//! An operand that is wide, tied, fixed or must outlast its instruction gets a *window*: a group of
//! temporaries that meets the constraint by construction. Each temporary then merges with the web
//! that it stands for, unless two values would meet in one register; then it stays, and costs a
//! move. Inner loops choose first. Moves between webs are coalesced by the same merge.

use std::cmp::Reverse;

use amdgpu_isa as isa;
use smallvec::{SmallVec, smallvec};

use super::program::{ConstrainedOperand, External, Program, Role, Storage};
use super::ranges::{Move, Piece, PieceId, Point, Ranges, Source};

const VACANT: u32 = u32::MAX;
const MAX_OPERAND_WIDTH: usize = 32;
/// Tuples that overlap only in part make a group wider than either, which is harder to place.
const MAX_GROWN_WIDTH: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub start: Point,
    pub end: Point,
    pub busy_until: Point,
    /// Spans that hold the same piece's value may overlap.
    holds: PieceId,
}

/// Webs that share one register.
#[derive(Default)]
pub(super) struct Web {
    /// Sorted and disjoint.
    pub spans: SmallVec<[Span; 3]>,
    pub group: u32,
    /// The register's place in its group.
    pub offset: u8,
    pub storage: Storage,
    merged_into: u32,
}

pub(super) struct Group {
    /// The web in each register. Empty once the group has merged into another.
    members: SmallVec<[u32; 4]>,
    /// The first register must be `phase` modulo `align`.
    pub align: u8,
    pub phase: u8,
    /// Whether the first register must be register 0.
    pub pinned: bool,
}

impl Group {
    pub fn width(&self) -> usize {
        self.members.len()
    }

    /// Each web, after its offset.
    pub fn members(&self) -> impl Iterator<Item = (usize, usize)> {
        let members = self.members.iter().enumerate();
        members.filter(|(_, web)| **web != VACANT).map(|(offset, web)| (offset, *web as usize))
    }
}

#[derive(Clone, Copy)]
enum Candidate {
    /// Index in [`Program::constrained`].
    Operand(u32),
    /// Index in [`Ranges::moves`].
    Move(u32),
}

/// A temporary of a window, and the dword that it stands in for.
#[derive(Clone, Copy)]
struct StandIn {
    dword: usize,
    temporary: PieceId,
    is_def: bool,
}

#[derive(Default)]
pub(super) struct Groups {
    pub webs: Vec<Web>,
    pub groups: Vec<Group>,
    /// For each piece, the web that it first was in.
    first_webs: Vec<u32>,
    candidates: Vec<(Reverse<u16>, Candidate)>,
    stand_ins: Vec<StandIn>,
    /// How wide a group may grow.
    max_width: usize,
    limit: usize,
    /// Whether some of `first_webs` are out of date.
    has_merged: bool,
}

impl Groups {
    /// If registers are `scarce`, no group grows wider than its widest operand.
    pub fn form(&mut self, program: &Program, ranges: &mut Ranges, limit: u16, scarce: bool) {
        self.limit = limit as usize;
        self.max_width = if scarce { 0 } else { MAX_GROWN_WIDTH.min(self.limit / 4) };
        self.collect_webs(ranges);
        self.pin_arrivals(program, ranges);

        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.clear();
        let depth = |block: u32| Reverse(program.blocks[block as usize].loop_depth);
        let mut follows_tied = false;
        for (operand, index) in program.constrained.iter().zip(0..) {
            let wanted = match operand.role {
                Role::Use | Role::Def => !follows_tied && (operand.width > 1 || operand.align > 1),
                Role::LateUse | Role::Tied | Role::TiedOrLate => true,
                Role::Arrival(_) => false,
            };
            follows_tied = matches!(operand.role, Role::Tied | Role::TiedOrLate);
            if wanted {
                candidates.push((
                    depth(ranges.step_blocks[operand.step as usize]),
                    Candidate::Operand(index),
                ));
            }
        }
        for (copy, index) in ranges.moves.iter().zip(0..) {
            if matches!(copy.from, Source::Piece(_)) {
                candidates.push((depth(copy.block), Candidate::Move(index)));
            }
        }
        candidates.sort_by_key(|candidate| candidate.0);
        for &(_, candidate) in &candidates {
            match candidate {
                Candidate::Operand(index) => {
                    self.satisfy(program, ranges, &program.constrained[index as usize..])
                }
                Candidate::Move(index) => {
                    if let Move { to, from: Source::Piece(from), .. } = ranges.moves[index as usize]
                    {
                        self.merge(to, from);
                    }
                }
            }
        }
        self.candidates = candidates;
        if scarce {
            self.add_carriers(ranges);
        }
        if std::mem::take(&mut self.has_merged) {
            (0..self.first_webs.len()).for_each(|piece| _ = self.find(piece as PieceId));
        }
    }

    /// Takes each move that no instruction can make through a register.
    fn add_carriers(&mut self, ranges: &mut Ranges) {
        for index in 0..ranges.moves.len() {
            let copy = ranges.moves[index];
            let storage = |piece: PieceId| ranges.pieces[piece as usize].storage;
            let is_direct = match (storage(copy.to), copy.from) {
                (Storage::Register, _) | (_, Source::Rebuilt(..)) => true,
                (_, Source::Piece(from)) => {
                    storage(from) != Storage::Slot || self.find(from) == self.find(copy.to)
                }
                (to, Source::External(source)) => {
                    to == Storage::Accumulator
                        && matches!(source, External::Fixed(isa::Operand::Inline(_)))
                }
            };
            if !is_direct {
                let (start, end) = (copy.point, copy.point + 2);
                let carrier = ranges.add_temporary(start, end, Storage::Register);
                let group = self.new_group(1, 1);
                let web = self.new_web(group, 0, Storage::Register);
                self.webs[web as usize].spans.push(Span {
                    start,
                    end,
                    busy_until: 0,
                    holds: carrier,
                });
                self.first_webs.push(web);
                ranges.moves[index].to = carrier;
                ranges.moves.push(Move { from: Source::Piece(carrier), point: start + 1, ..copy });
            }
        }
    }

    /// The index in `webs` of a piece's web, once groups are formed.
    pub fn web_of(&self, piece: PieceId) -> usize {
        self.first_webs[piece as usize] as usize
    }

    #[inline]
    pub fn storage(&self, group: &Group) -> Storage {
        group.members().next().map_or(Storage::Register, |(_, web)| self.webs[web].storage)
    }

    #[inline]
    fn find(&mut self, piece: PieceId) -> usize {
        let mut web = self.first_webs[piece as usize];
        loop {
            let next = self.webs[web as usize].merged_into;
            if next == web {
                self.first_webs[piece as usize] = web;
                return web as usize;
            }
            let after_next = self.webs[next as usize].merged_into;
            self.webs[web as usize].merged_into = after_next;
            web = after_next;
        }
    }

    fn collect_webs(&mut self, ranges: &mut Ranges) {
        self.webs.clear();
        self.groups.clear();
        self.first_webs.clear();
        for (piece, id) in ranges.pieces.iter().zip(0..) {
            let Piece { start, end, busy_until, storage, .. } = *piece;
            let (span, root) = (Span { start, end, busy_until, holds: id }, ranges.webs.find(id));
            let web = if root == id {
                // Each web starts in a group of its own, with the same index.
                let web = self.webs.len() as u32;
                let members = SmallVec::from_buf_and_len([web; 4], 1);
                self.groups.push(Group { members, align: 1, phase: 0, pinned: false });
                let spans = SmallVec::from_buf_and_len([span; 3], usize::from(start < end));
                self.webs.push(Web { spans, group: web, offset: 0, storage, merged_into: web });
                web
            } else {
                let web = self.first_webs[root as usize];
                if start < end {
                    self.webs[web as usize].spans.push(span);
                }
                web
            };
            self.first_webs.push(web);
        }
        for web in self.webs.iter_mut().filter(|web| web.spans.len() > 1) {
            web.spans.sort_unstable_by_key(|span| span.start);
        }
    }

    fn new_group(&mut self, width: usize, align: u8) -> u32 {
        self.groups.push(Group {
            members: smallvec![VACANT; width],
            align,
            phase: 0,
            pinned: false,
        });
        self.groups.len() as u32 - 1
    }

    fn new_web(&mut self, group: u32, offset: usize, storage: Storage) -> u32 {
        let id = self.webs.len() as u32;
        self.webs.push(Web {
            group,
            offset: offset as u8,
            storage,
            merged_into: id,
            ..Web::default()
        });
        self.groups[group as usize].members[offset] = id;
        id
    }

    fn pin_arrivals(&mut self, program: &Program, ranges: &mut Ranges) {
        let arrivals = program.constrained.iter().map_while(|operand| match operand.role {
            Role::Arrival(register) => Some((operand, register as usize)),
            _ => None,
        });
        let ends = arrivals.clone().map(|(operand, register)| register + operand.width as usize);
        let Some(width) = ends.max() else { return };
        let window = self.new_group(width, 1);
        self.groups[window as usize].pinned = true;
        for (operand, register) in arrivals {
            self.open(ranges, window, register, operand, false);
        }
        self.close(program, ranges, program.constrained[0].step);
    }

    /// Meets the constraint of the first of `constrained`.
    fn satisfy(
        &mut self,
        program: &Program,
        ranges: &mut Ranges,
        constrained: &[ConstrainedOperand],
    ) {
        let operand = &constrained[0];
        let written = ranges.step_points[operand.step as usize] + 1;
        let pieces = &ranges.piece_of[operand.dwords()];
        let dies = || pieces.iter().all(|&piece| ranges.pieces[piece as usize].end <= written);
        match operand.role {
            Role::Tied => self.window(program, ranges, &constrained[..2], false),
            Role::TiedOrLate if dies() && operand.width == constrained[1].width => {
                self.window(program, ranges, &constrained[..2], false)
            }
            Role::TiedOrLate => {
                self.window(program, ranges, &constrained[..1], true);
                self.window(program, ranges, &constrained[1..2], false);
            }
            Role::LateUse => self.window(program, ranges, &constrained[..1], true),
            _ if self.line_up(pieces, operand.align) => {}
            _ => self.window(program, ranges, &constrained[..1], false),
        }
    }

    /// The two common cases, which need no window: the pieces are in line already, or are all free.
    fn line_up(&mut self, pieces: &[PieceId], align: u8) -> bool {
        let mut webs = [0; MAX_OPERAND_WIDTH];
        let webs = &mut webs[..pieces.len()];
        webs.iter_mut().zip(pieces).for_each(|(web, &piece)| *web = self.find(piece) as u32);
        let Web { group, offset, .. } = self.webs[webs[0] as usize];
        let first = &self.groups[group as usize];
        if first.width() > 1 {
            let is_aligned = (first.pinned || first.align >= align)
                && (first.phase + offset).is_multiple_of(align);
            return is_aligned && first.members[offset as usize..].starts_with(webs);
        }
        let all_free = webs.iter().enumerate().all(|(index, web)| {
            let group = &self.groups[self.webs[*web as usize].group as usize];
            group.width() == 1 && group.align == 1 && !group.pinned && !webs[..index].contains(web)
        });
        if all_free {
            for (offset, &web) in webs.iter().enumerate() {
                let web = &mut self.webs[web as usize];
                self.groups[web.group as usize].members.clear();
                (web.group, web.offset) = (group, offset as u8);
            }
            let group = &mut self.groups[group as usize];
            group.members.extend_from_slice(webs);
            group.align = align;
        }
        all_free
    }

    /// Puts `constrained` in the same registers.
    fn window(
        &mut self,
        program: &Program,
        ranges: &mut Ranges,
        constrained: &[ConstrainedOperand],
        late: bool,
    ) {
        let width = constrained.iter().map(|operand| operand.width).max().unwrap_or(0);
        let align = constrained.iter().map(|operand| operand.align).max().unwrap_or(1);
        let window = self.new_group(width as usize, align);
        for operand in constrained {
            self.open(ranges, window, 0, operand, late);
        }
        self.close(program, ranges, constrained[0].step);
    }

    /// Gives each dword of `operand` a temporary in `window`, from `offset` on.
    fn open(
        &mut self,
        ranges: &mut Ranges,
        window: u32,
        offset: usize,
        operand: &ConstrainedOperand,
        late: bool,
    ) {
        let is_def = matches!(operand.role, Role::Def | Role::Arrival(_));
        let start = ranges.step_points[operand.step as usize] + Point::from(is_def);
        let end = start + 1 + Point::from(late);
        for (dword, offset) in operand.dwords().zip(offset..) {
            let storage = ranges.pieces[ranges.piece_of[dword] as usize].storage;
            let web = match self.groups[window as usize].members[offset] {
                VACANT => self.new_web(window, offset, storage),
                web => web,
            };
            self.webs[web as usize].spans.push(Span {
                start,
                end,
                busy_until: 0,
                holds: ranges.piece_of[dword],
            });
            self.first_webs.push(web);
            self.stand_ins.push(StandIn {
                dword,
                temporary: ranges.add_temporary(start, end, storage),
                is_def,
            });
        }
    }

    /// Merges each open temporary away, or else makes the instruction use it.
    fn close(&mut self, program: &Program, ranges: &mut Ranges, step: u32) {
        let step = step as usize;
        let (block, point) = (ranges.step_blocks[step], ranges.step_points[step]);
        let position = program.steps[step].position;
        for index in 0..self.stand_ins.len() {
            let StandIn { dword, temporary, is_def } = self.stand_ins[index];
            let piece = ranges.piece_of[dword];
            if self.merge(piece, temporary) {
                continue;
            }
            ranges.piece_of[dword] = temporary;
            if !is_def {
                ranges.moves.push(Move {
                    to: temporary,
                    from: Source::Piece(piece),
                    block,
                    position,
                    point,
                });
            } else if ranges.pieces[piece as usize].is_read {
                let (position, point) = (position + 1, point + 1);
                ranges.moves.push(Move {
                    to: piece,
                    from: Source::Piece(temporary),
                    block,
                    position,
                    point,
                });
            }
        }
        self.stand_ins.clear();
    }

    /// Gives two pieces one register if their groups can be laid over each other that way.
    fn merge(&mut self, first: PieceId, second: PieceId) -> bool {
        let (first, second) = (self.find(first), self.find(second));
        if first == second {
            return true;
        }
        let (mut low, mut high) = (&self.webs[first], &self.webs[second]);
        if low.storage != high.storage || low.group == high.group {
            return false;
        }
        if low.offset < high.offset {
            std::mem::swap(&mut low, &mut high);
        }
        // The group `high` starts `shift` registers into the group `low`.
        let shift = (low.offset - high.offset) as usize;
        let (low, high) = (low.group as usize, high.group as usize);
        let Some((align, phase)) = self.overlay(&self.groups[low], &self.groups[high], shift)
        else {
            return false;
        };

        let incoming = std::mem::take(&mut self.groups[high].members);
        let pinned = self.groups[high].pinned;
        let group = &mut self.groups[low];
        (group.align, group.phase, group.pinned) = (align, phase, group.pinned | pinned);
        group.members.resize(group.members.len().max(shift + incoming.len()), VACANT);
        for (web, offset) in incoming.iter().copied().zip(shift..).filter(|(web, _)| *web != VACANT)
        {
            let kept = match self.groups[low].members[offset] {
                VACANT => web,
                resident => self.unite(resident, web),
            };
            self.groups[low].members[offset] = kept;
            let kept = &mut self.webs[kept as usize];
            (kept.group, kept.offset) = (low as u32, offset as u8);
        }
        true
    }

    /// The alignment and phase of `low` with `high` laid over it at `shift`, if that is possible.
    fn overlay(&self, low: &Group, high: &Group, shift: usize) -> Option<(u8, u8)> {
        let width = low.width().max(shift + high.width());
        let pinned = low.pinned || high.pinned;
        let max_width = self.max_width.max(low.width()).max(high.width());
        let high_phase = (high.phase.wrapping_sub(shift as u8)) & (high.align - 1);
        let (align, phase) = (low.align, low.phase).max((high.align, high_phase));
        let fits = (width <= max_width || (pinned && width <= self.max_width + low.width()))
            && width + phase as usize <= self.limit
            && phase % low.align == low.phase
            && phase % high.align == high_phase
            && !(high.pinned && shift > 0)
            && !(pinned && phase > 0);
        let clashes = |(offset, web): (usize, usize)| {
            let resident = low.members.get(shift + offset).filter(|&&resident| resident != VACANT);
            resident.is_some_and(|&resident| {
                clash(&self.webs[resident as usize].spans, &self.webs[web].spans)
            })
        };
        (fits && !high.members().any(clashes)).then_some((align, phase))
    }

    /// Makes one web of two that do not clash.
    fn unite(&mut self, mut kept: u32, mut dropped: u32) -> u32 {
        if self.webs[kept as usize].spans.len() < self.webs[dropped as usize].spans.len() {
            std::mem::swap(&mut kept, &mut dropped);
        }
        (self.webs[dropped as usize].merged_into, self.has_merged) = (kept, true);
        let incoming = std::mem::take(&mut self.webs[dropped as usize].spans);
        let spans = &mut self.webs[kept as usize].spans;
        for &span in &incoming {
            let index = spans.partition_point(|other| other.end <= span.start);
            let overlaps = spans[index..].iter().take_while(|other| other.start < span.end).count();
            if overlaps == 0 {
                spans.insert(index, span);
            } else {
                spans[index].start = spans[index].start.min(span.start);
                spans[index].end = spans[index + overlaps - 1].end.max(span.end);
                spans[index].busy_until = spans[index].busy_until.max(span.busy_until);
                if overlaps > 1 {
                    spans.drain(index + 1..index + overlaps);
                }
            }
        }
        kept
    }
}

/// Whether two different values are live at one point.
fn clash(first: &[Span], second: &[Span]) -> bool {
    let (few, many) = if first.len() < second.len() { (first, second) } else { (second, first) };
    few.iter().any(|span| {
        let later = &many[many.partition_point(|other| other.end <= span.start)..];
        later
            .iter()
            .take_while(|other| other.start < span.end)
            .any(|other| other.holds != span.holds)
    })
}

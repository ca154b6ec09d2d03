//! Rebuilds live ranges from regalloc2's locations and moves.
//!
//! Each step and each move has two points: it reads at the first and writes at the second. A
//! [`Piece`] is the time that a location holds one value without a break. Pieces that meet across
//! an edge form a *web*, which must have one register.

use super::pools::{Location, Pools};
use super::program::{Action, External, Program, Storage, span};
use crate::analysis::sets::DisjointSets;

pub(super) type Point = u32;
pub(super) type PieceId = u32;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub start: Point,
    /// Exclusive.
    pub end: Point,
    /// If later than `end`, another write to the register before this point would cost a wait.
    pub busy_until: Point,
    pub storage: Storage,
    pub is_read: bool,
    block: u32,
    /// The piece before this one in the same location.
    previous: PieceId,
}

#[derive(Clone, Copy, Debug)]
#[repr(u32)]
pub(super) enum Source {
    Piece(PieceId),
    /// What the function's instruction at this position makes of a piece.
    Rebuilt(u32, PieceId),
    External(External),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub to: PieceId,
    pub from: Source,
    /// Index in [`Program::blocks`].
    pub block: u32,
    /// The move comes just before the function's instruction of this index.
    pub position: u32,
    /// Orders the moves at one position.
    pub point: Point,
}

#[derive(Default)]
pub(super) struct Ranges {
    pub pieces: Vec<Piece>,
    pub webs: DisjointSets,
    pub moves: Vec<Move>,
    /// For each of [`Program::dwords`] that an instruction names.
    pub piece_of: Vec<PieceId>,
    /// For each step, the point at which it reads.
    pub step_points: Vec<Point>,
    /// For each step, the index of its block.
    pub step_blocks: Vec<u32>,
    /// For each block and then the end, its first point.
    pub block_points: Vec<Point>,
    /// For each location, its latest piece.
    latest: Vec<PieceId>,
    storages: Vec<Storage>,
    live_in: Vec<(Location, PieceId)>,
    /// For each block, its last piece in the location that is being followed.
    last_in_block: Vec<(Location, PieceId)>,
    /// Pieces that are live on entry to a block, whose predecessors are yet to be visited.
    pending: Vec<(PieceId, u32)>,
}

impl Ranges {
    pub fn point_count(&self) -> Point {
        self.block_points.last().copied().unwrap_or(0)
    }

    pub fn rebuild(&mut self, program: &Program, pools: &Pools) {
        self.pieces.clear();
        self.webs.reset(0);
        self.moves.clear();
        self.piece_of.clear();
        self.piece_of.resize(program.dwords.len(), NONE);
        self.step_points.clear();
        self.step_blocks.clear();
        self.block_points.clear();
        self.latest.clear();
        self.latest.resize(pools.storages.len(), NONE);
        self.storages.clone_from(&pools.storages);
        self.live_in.clear();

        self.follow_blocks(program, pools);
        self.follow_edges(program);
        let pieces = &mut self.pieces;
        self.moves.retain(|copy| {
            let target = &mut pieces[copy.to as usize];
            if !target.is_read {
                target.end = target.start;
            }
            target.is_read && !matches!(copy.from, Source::External(External::Undefined))
        });
    }

    /// Notes the registers that loads keep busy after their values have died: the unread part of a
    /// result until the rest has arrived and, where loads may be replayed, the sources of a run of
    /// loads until its end.
    pub fn mark_busy(&mut self, program: &Program, may_replay: bool) {
        let mut run_end = None;
        for (index, step) in program.steps.iter().enumerate().rev() {
            if step.action != Action::Load {
                run_end = None;
                continue;
            }
            let results = &self.piece_of[span(&step.defs)];
            let pieces = results.iter().map(|&piece| self.pieces[piece as usize]);
            let arrival = pieces.filter(|piece| piece.is_read).map(|piece| piece.end).min();
            for &piece in results {
                let piece = &mut self.pieces[piece as usize];
                piece.busy_until = piece.busy_until.max(arrival.unwrap_or(0));
            }
            let follows_load = index > 0 && program.steps[index - 1].action == Action::Load;
            if may_replay && (follows_load || run_end.is_some()) {
                let end = *run_end.get_or_insert(self.step_points[index] + 2);
                for &piece in &self.piece_of[span(&step.uses)] {
                    let piece = &mut self.pieces[piece as usize];
                    piece.busy_until = piece.busy_until.max(end);
                }
            }
        }
    }

    /// Adds a piece that lives only around one instruction.
    pub fn add_temporary(&mut self, start: Point, end: Point, storage: Storage) -> PieceId {
        self.pieces.push(Piece {
            start,
            end,
            busy_until: 0,
            storage,
            is_read: true,
            block: NONE,
            previous: NONE,
        });
        self.webs.add()
    }

    /// The most pieces that want a register at one point.
    pub fn peak_pressure(&self) -> u32 {
        let mut changes = vec![0i32; self.point_count() as usize + 1];
        for piece in self
            .pieces
            .iter()
            .filter(|piece| piece.block != NONE && piece.storage == Storage::Register)
        {
            changes[piece.start as usize] += 1;
            changes[piece.end as usize] -= 1;
        }
        let pressures = changes.iter().scan(0, |live, change| {
            *live += change;
            Some(*live as u32)
        });
        pressures.max().unwrap_or(0)
    }

    fn follow_blocks(&mut self, program: &Program, pools: &Pools) {
        let mut transfers = pools.transfers.iter().peekable();
        let mut point = 0;
        for (info, block) in program.blocks.iter().zip(0..) {
            self.block_points.push(point);
            for index in info.steps.clone() {
                let step = &program.steps[index as usize];
                let position = step.position;
                while let Some(transfer) = transfers.next_if(|transfer| transfer.step == index) {
                    let from = Source::Piece(self.read(transfer.from, block, point));
                    let to = self.write(transfer.to, block, point + 1);
                    self.moves.push(Move { to, from, block, position, point });
                    point += 2;
                }
                self.step_points.push(point);
                self.step_blocks.push(block);
                if step.action != Action::Exit {
                    for dword in span(&step.uses) {
                        self.piece_of[dword] = self.read(pools.locations[dword], block, point);
                    }
                    for dword in span(&step.defs) {
                        self.piece_of[dword] = self.write(pools.locations[dword], block, point + 1);
                    }
                }
                let from = match step.action {
                    Action::Copy => Some(Source::Piece(self.piece_of[step.uses.start as usize])),
                    Action::Rebuild(original) => {
                        Some(Source::Rebuilt(original, self.piece_of[step.uses.start as usize]))
                    }
                    Action::Set(source) => Some(Source::External(source)),
                    Action::Inst | Action::Load | Action::Exit => None,
                };
                if let Some(from) = from {
                    let to = self.piece_of[step.defs.start as usize];
                    self.moves.push(Move { to, from, block, position, point });
                }
                point += 2;
            }
        }
        self.block_points.push(point);
    }

    /// Extends each piece that is read before it is written back to the pieces that write it.
    fn follow_edges(&mut self, program: &Program) {
        self.last_in_block.clear();
        self.last_in_block.resize(program.blocks.len(), (NONE, NONE));
        let mut live_in = std::mem::take(&mut self.live_in);
        live_in.sort_unstable();
        for entries in live_in.chunk_by(|first, second| first.0 == second.0) {
            let location = entries[0].0;
            let mut id = self.latest[location as usize];
            while let Some(piece) = self.pieces.get(id as usize) {
                let last = &mut self.last_in_block[piece.block as usize];
                if last.0 != location {
                    *last = (location, id);
                }
                id = piece.previous;
            }
            self.pending
                .extend(entries.iter().map(|&(_, id)| (id, self.pieces[id as usize].block)));
            while let Some((id, block)) = self.pending.pop() {
                for pred in program.preds(block as usize) {
                    self.reach_back(location, id, pred.index());
                }
            }
        }
        self.live_in = live_in;
    }

    /// Makes `location` live at the end of `block`, for the sake of the piece `id` in a successor.
    fn reach_back(&mut self, location: Location, id: PieceId, block: usize) {
        let (start, end) = (self.block_points[block], self.block_points[block + 1]);
        if self.last_in_block[block].0 != location {
            // The value only passes through, which a piece that starts right after can cover.
            let is_next = self.pieces[id as usize].start == end;
            let through = if is_next { id } else { self.write(location, block as u32, start) };
            self.pieces[through as usize].start = start;
            self.last_in_block[block] = (location, through);
            self.pending.push((through, block as u32));
        }
        let last = self.last_in_block[block].1;
        let piece = &mut self.pieces[last as usize];
        (piece.end, piece.is_read) = (piece.end.max(end), true);
        if last != id {
            self.webs.join(id, last);
        }
    }

    #[inline]
    fn read(&mut self, location: Location, block: u32, point: Point) -> PieceId {
        let mut id = self.latest[location as usize];
        if self.pieces.get(id as usize).is_none_or(|piece| piece.block != block) {
            id = self.write(location, block, self.block_points[block as usize]);
            self.live_in.push((location, id));
        }
        let piece = &mut self.pieces[id as usize];
        piece.end = point + 1;
        piece.is_read = true;
        id
    }

    #[inline]
    fn write(&mut self, location: Location, block: u32, start: Point) -> PieceId {
        let id = self.webs.add();
        let previous = std::mem::replace(&mut self.latest[location as usize], id);
        self.pieces.push(Piece {
            start,
            end: start + 1,
            busy_until: 0,
            storage: self.storages[location as usize],
            is_read: false,
            block,
            previous,
        });
        id
    }
}

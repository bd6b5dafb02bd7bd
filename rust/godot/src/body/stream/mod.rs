//! The updates of a body that has a `GravitySynchronizer`: made on its authority, and shown elsewhere.

mod reference;

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::{Label, inherited_velocity};
use gravity_core::math::Pose;
use gravity_core::motion::{Frame, NodeId};
use gravity_core::network::{Event, Look, Place, Playback, Sender, Shown, Step, Update};

use super::control::MovedBy;
use super::tick::{self, Caller, Tick};
use super::{Aborted, Body, alive};
use crate::identity::{self, has_authority};
use crate::space::ColliderInfo;

/// For this many seconds after a script has ticked the body, the script is taken to be in charge.
const SCRIPT_TURN: f32 = 0.25;
/// A new authority sends at the full rate for this many seconds, while the other peers hear of the change.
const HANDOVER: f64 = 2.0;
const NO_FRAME: &str = "Its authority has it on a floor, a ship or a seat that this peer does not have, so it \
    stays where it is. Give each such node the same path on every peer.";

pub struct Stream {
    role: Role,
    /// The peer that had the authority when the role was last checked.
    authority: i32,
    /// The seconds since a script last ticked the body.
    since_script: f32,
    reference: reference::Reference,
    /// Where the frame that the body is shown in was last seen. It may be freed before the body leaves it.
    last_frame: Option<Frame>,
    /// What was last shown.
    look: Look,
}

enum Role {
    Sending(Box<Sender>),
    Showing(Box<Playback>),
    /// It is another peer's, but a script predicts it here.
    Predicted,
}

impl Stream {
    /// Another authority has a clock and a count of events of its own.
    fn follow_authority(&mut self, authority: i32) {
        if std::mem::replace(&mut self.authority, authority) != authority
            && let Role::Showing(playback) = &mut self.role
        {
            playback.change_sender();
        }
    }
}

/// Stands in for `tick::run_own`.
pub fn run(this: &mut Gd<Body>, tick: Tick) -> Result<(), Aborted> {
    let is_driver = tick.caller == Caller::Driver;
    if is_driver {
        if !this.bind().life.is_running() || tick.delta == 0.0 {
            return Ok(());
        }
        check_role(this)?;
    }
    let mut body = this.bind_mut();
    let is_ticking = body.life.is_ticking();
    let Some(stream) = &mut body.stream else { return Ok(()) };
    let is_sending = matches!(stream.role, Role::Sending(_));
    match tick.caller {
        Caller::Driver => stream.since_script += tick.delta,
        // A ported script calls it on every peer, and only the authority may move the body.
        Caller::MoveAndSlide if !is_sending => return Ok(()),
        _ => stream.since_script = 0.0,
    }
    let is_scripted = stream.since_script < SCRIPT_TURN;
    if !is_sending && is_scripted {
        stream.role = Role::Predicted;
    }
    drop(body);
    if !is_sending && !is_scripted {
        return tick::show_remote(this, Tick { caller: Caller::Peer, ..tick });
    }
    if is_driver && !is_sending {
        return Ok(());
    }
    tick::run_own(this, tick)?;
    // The updates' clock is that of whoever ticks the body.
    let is_time = tick.delta > 0.0 && tick.delta.is_finite() && !is_ticking;
    if tick.fresh && is_time && is_driver != is_scripted {
        alive(this)?.bind_mut().capture(tick.delta);
    }
    Ok(())
}

/// Follows a change of authority, which comes with no notice.
fn check_role(this: &mut Gd<Body>) -> Result<(), Aborted> {
    let (is_own, authority) = (has_authority(this), this.get_multiplayer_authority());
    let mut body = this.bind_mut();
    let Some(stream) = &mut body.stream else { return Ok(()) };
    stream.follow_authority(authority);
    match (&stream.role, is_own) {
        (Role::Predicted, false) if stream.since_script < SCRIPT_TURN => {}
        (Role::Sending(_), true) | (Role::Showing(_), false) => {}
        (Role::Sending(_) | Role::Predicted, false) => {
            let place = body.place();
            body.set_role(Role::Showing(Box::new(Playback::from_place(place))));
            drop(body);
            Body::stop_scripted_abilities(this)?;
        }
        (Role::Showing(_) | Role::Predicted, true) => {
            let mut sender = Box::new(Sender::default());
            sender.keep_busy(HANDOVER);
            if matches!(
                std::mem::replace(&mut stream.role, Role::Sending(sender)),
                Role::Showing(_)
            ) {
                body.abilities.take_over();
            }
            body.control.set_moved_by_peer(false);
        }
    }
    Ok(())
}

/// What a synchroniser asks of its body.
impl Body {
    /// It does nothing if there is a stream already.
    pub fn open_stream(&mut self) {
        if self.stream.is_none() {
            let role = match has_authority(&self.base()) {
                true => Role::Sending(Box::default()),
                false => Role::Showing(Box::default()),
            };
            self.stream = Some(Box::new(Stream {
                role,
                authority: self.base().get_multiplayer_authority(),
                since_script: SCRIPT_TURN,
                reference: Default::default(),
                last_frame: None,
                look: Look::default(),
            }));
        }
    }

    pub fn close_stream(&mut self) {
        self.stream = None;
        self.control.set_moved_by_peer(false);
    }

    /// There is one on the body's authority.
    pub fn sender(&mut self) -> Option<&mut Sender> {
        match &mut self.stream.as_mut()?.role {
            Role::Sending(sender) => Some(sender),
            _ => None,
        }
    }

    /// The body as its last tick left it, if this is its authority.
    pub fn update_to_send(&mut self) -> Option<Update> {
        if self.sender()?.place().is_none() {
            self.capture(0.0);
        }
        self.sender()?.update()
    }

    /// An update is dropped if the body is predicted, or if this peer has yet to notice that it is remote.
    pub fn receive(&mut self, update: Update) {
        let authority = self.base().get_multiplayer_authority();
        let Some(stream) = &mut self.stream else { return };
        stream.follow_authority(authority);
        let Role::Showing(playback) = &mut stream.role else { return };
        let (is_first, Place { frame, pose, .. }) = (playback.is_blank(), update.place);
        playback.receive(update);
        // A body that has just been spawned is not to be seen, or to touch anything, in the wrong place.
        if is_first
            && !self.life.is_ticking()
            && let Some(frame) = frame.map_or(Some(Pose::default()), |id| self.find_frame(id))
        {
            self.motion.pose = frame.to_world(&pose);
            self.rewrite_node();
        }
    }
}

impl Body {
    pub(super) fn note_event(&mut self, event: Event) {
        if let Some(sender) = self.sender() {
            sender.note(event);
        }
    }

    /// What the body is doing on its authority, if that is another peer.
    pub(super) fn remote_look(&self) -> Option<&Look> {
        self.stream.as_ref().filter(|it| matches!(it.role, Role::Showing(_))).map(|it| &it.look)
    }

    /// Plays the updates on by `delta` seconds. Returns `None` if there is no place to show the body at.
    pub(super) fn advance_playback(&mut self, delta: f32, steps: &mut Vec<Step>) -> Option<Shown> {
        let mut stream = self.stream.take()?;
        let Stream { role, last_frame, look, .. } = &mut *stream;
        let mut shown = None;
        if let Role::Showing(playback) = role {
            let lost = |id: NodeId| last_frame.filter(|it| it.node == id).map(|it| it.pose);
            let frames = &mut |id| self.find_frame(id).or_else(|| lost(id));
            let played = playback.advance(delta, frames, steps);
            shown = played.inspect_err(|_| self.log.warn("remote frame", NO_FRAME)).ok().flatten();
        }
        let frame = shown.as_ref().and_then(|shown| shown.frame);
        *last_frame = frame.map(|(node, pose)| Frame { node, pose });
        steps.iter().for_each(|step| look.follow(step));
        self.stream = Some(stream);
        shown
    }

    fn set_role(&mut self, role: Role) {
        let look = self.look();
        if let Some(stream) = &mut self.stream {
            (stream.role, stream.look) = (role, look);
        }
    }

    fn capture(&mut self, delta: f32) {
        // The body has been shifted with the origin, and its ship shows that only in the next tick.
        let last = self.sender().and_then(|sender| sender.place());
        let place =
            last.filter(|_| self.motion.frames.shift_deferred).unwrap_or_else(|| self.place());
        let look = self.look();
        if let Some(sender) = self.sender() {
            sender.observe(place, look, delta);
        }
    }

    fn look(&self) -> Look {
        let is_on_floor = match self.control.moved_by() {
            MovedBy::StockSolver => self.base().is_on_floor(),
            _ => self.motion.floor().is_some(),
        };
        Look { is_pushing: self.view().is_pushing(), ..self.abilities.core().look(is_on_floor) }
    }

    fn place(&mut self) -> Place {
        let motion = self.current_motion();
        let Some(mut stream) = self.stream.take() else { return Place::default() };
        let chosen = stream.reference.choose(self, &motion);
        self.stream = Some(stream);
        let is_swimming = self.abilities.core().is_running(Label::SWIMMING);
        let velocity = match motion.floor() {
            Some(_) => motion.velocity,
            None if is_swimming || chosen.is_some_and(|it| it.gives_velocity) => {
                motion.velocity - inherited_velocity(&motion)
            }
            None => motion.velocity + motion.forces.velocity,
        };
        let frame = chosen.map_or(Pose::default(), |it| it.frame.pose);
        Place {
            frame: chosen.map(|it| it.frame.node),
            pose: frame.to_local(&motion.pose),
            velocity: Some(frame.rotation.conjugate() * velocity)
                .filter(|it| it.is_finite())
                .unwrap_or(Vec3::ZERO),
        }
    }

    /// Where the node of this id is now. It may be no collider, and the body may not have ticked yet.
    fn find_frame(&mut self, id: NodeId) -> Option<Pose> {
        let frame = match self.physics.frame(id) {
            Some(frame) => Some(frame),
            None => ColliderInfo::of_frame(id, identity::find_any(&self.base(), id)?).frame(),
        };
        frame.map(|frame| frame.pose)
    }
}

//! Finds the parts of a humanoid among a skeleton's bones.
//!
//! Only the feet, the hands and the head are found by name, since every rig names those alike. The rest
//! follows from the hierarchy: the hips are where the limbs meet, and a knee is the joint above a foot.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::words::words;

/// Words that mark a bone as a rig's control, which no skin follows.
const CONTROLS: &[&str] =
    &["ik", "target", "pole", "ctrl", "control", "mch", "org", "roll", "slot", "end", "nub"];
/// Words that mark a bone as a length of a limb, with no joint of its own.
const TWISTS: &[&str] = &["twist", "roll"];
const LEG_WORDS: &[&str] =
    &["leg", "upleg", "upperleg", "lowerleg", "thigh", "knee", "shin", "calf", "ankle", "foot"];
/// A standing leg spans at least this share of its length.
const STRAIGHT: f32 = 0.93;
/// A spine that leans by over 45° is an animal's.
const UPRIGHT: f32 = std::f32::consts::FRAC_1_SQRT_2;

pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    /// In the skeleton's space.
    pub rest: Affine3A,
}

/// An arm or a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// A collarbone, if there is one.
    pub base: Option<usize>,
    pub upper: usize,
    pub lower: usize,
    pub end: usize,
}

/// Each pair has the left first. Lengths and places are in the skeleton's space, at rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Humanoid {
    pub hips: usize,
    pub legs: [Limb; 2],
    pub arms: Option<[Limb; 2]>,
    /// From above the hips to the bone that has the arms.
    pub spine: Vec<usize>,
    pub neck: Option<usize>,
    pub head: Option<usize>,
    /// Takes Godot's humanoid axes, in which +Y is up and +Z is forward, to the skeleton's.
    pub axes: Quat,
    /// The point of the ground that is between the feet.
    pub sole: Vec3,
    pub hips_height: f32,
    pub ankle_height: f32,
    /// From the ankle to the tip of the toes, along the ground.
    pub foot_length: f32,
    /// Both legs are straight and upright, as they are in a T-pose or an A-pose.
    pub is_standing: bool,
}

impl Humanoid {
    /// Returns `None` unless there are two legs, or if a bone rests with no size.
    pub fn find(bones: &[Bone]) -> Option<Self> {
        let is_sound =
            |bone: &Bone| bone.rest.is_finite() && bone.rest.matrix3.determinant().is_normal();
        if !bones.iter().all(is_sound) {
            return None;
        }
        let tree = Tree { bones, words: bones.iter().map(|bone| words(&bone.name)).collect() };
        let feet = tree.pair(&["foot", "ankle"])?;
        let pelvis = tree.meeting(feet[0], feet[1])?;
        let legs = [tree.limb(pelvis, feet[0])?, tree.limb(pelvis, feet[1])?];
        let middle = |pair: [usize; 2]| tree.place(pair[0]).midpoint(tree.place(pair[1]));
        let ankles = middle(feet);
        let leg = middle(legs.map(|leg| leg.upper)) - ankles;
        let up = nearest_axis(leg);
        let left = nearest_axis(tree.place(legs[0].upper) - tree.place(legs[1].upper));
        if up.dot(left) != 0.0 || !leg.length().is_normal() {
            return None;
        }

        let torso = tree.pair(&["hand", "wrist"]).and_then(|hands| {
            let chest = tree.meeting(hands[0], hands[1])?;
            let arms = [tree.limb(chest, hands[0])?, tree.limb(chest, hands[1])?];
            let back = middle(arms.map(|arm| arm.upper)) - tree.place(pelvis);
            let is_upright = back.normalize_or_zero().dot(up) > UPRIGHT;
            is_upright.then_some((tree.meeting(chest, pelvis)?, chest, arms))
        });
        let (hips, chest) = torso.map_or((pelvis, pelvis), |(hips, chest, _)| (hips, chest));
        let head =
            tree.named(&["head"], None).filter(|head| tree.line(*head).any(|it| it == chest));

        // A model stands on its origin, unless that is nowhere near its feet.
        let above_origin = ankles.dot(up);
        let is_on_origin = (0.0..0.4 * leg.length()).contains(&above_origin);
        let ankle_height = if is_on_origin { above_origin } else { 0.1 * leg.length() };
        let sole = ankles - up * ankle_height;
        let toes = (0..bones.len()).filter(|bone| bones[*bone].parent == Some(feet[0]));
        let to_toes = toes.map(|toe| (tree.place(toe) - tree.place(feet[0])).dot(left.cross(up)));
        let is_straight = |leg: &Limb| {
            let [hip, knee, ankle] = [leg.upper, leg.lower, leg.end].map(|bone| tree.place(bone));
            (hip - ankle).dot(up) > STRAIGHT * (hip.distance(knee) + knee.distance(ankle))
        };
        Some(Self {
            is_standing: legs.iter().all(is_straight),
            hips,
            legs,
            arms: torso.map(|(.., arms)| arms),
            spine: tree.path(hips, chest),
            neck: head.and_then(|head| tree.path(chest, head).into_iter().find(|it| *it != head)),
            head,
            axes: Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))),
            sole,
            hips_height: leg.dot(up).max((tree.place(hips) - ankles).dot(up)) + ankle_height,
            ankle_height,
            // The toes' joint is about two thirds of the way to their tip.
            foot_length: to_toes.fold(0.2 * leg.length(), |most, it| most.max(1.5 * it)),
        })
    }
}

/// Whether a joint is the hips, their parent or a part of a leg. `line` has its name and then its
/// ancestors', and `below` has the names of all that is under it.
pub fn is_below_waist(
    mut line: impl Iterator<Item = String>,
    below: impl IntoIterator<Item = String>,
) -> bool {
    let has =
        |name: &str, wanted: &[&str]| words(name).iter().any(|it| wanted.contains(&it.as_str()));
    let is_leg = |name: String| has(&name, LEG_WORDS);
    let is_hips = |name: &str| has(name, &["hips", "pelvis", "root"]);
    line.next().is_some_and(|own| is_hips(&own) || is_leg(own))
        || line.any(is_leg)
        || below.into_iter().any(is_leg)
}

fn nearest_axis(way: Vec3) -> Vec3 {
    let index = way.abs().max_position();
    Vec3::AXES[index] * way[index].signum()
}

struct Tree<'a> {
    bones: &'a [Bone],
    words: Vec<Vec<String>>,
}

impl Tree<'_> {
    fn place(&self, bone: usize) -> Vec3 {
        self.bones[bone].rest.translation.into()
    }

    /// The bone and its ancestors.
    fn line(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(bone), |bone| self.bones[*bone].parent).take(self.bones.len())
    }

    /// The bones from below `from` down to `to`.
    fn path(&self, from: usize, to: usize) -> Vec<usize> {
        let mut path: Vec<_> = self.line(to).take_while(|bone| *bone != from).collect();
        path.reverse();
        path
    }

    fn meeting(&self, a: usize, b: usize) -> Option<usize> {
        let line: Vec<_> = self.line(a).collect();
        self.line(b).find(|bone| line.contains(bone))
    }

    fn has_word(&self, bone: usize, wanted: &[&str]) -> bool {
        self.words[bone].iter().any(|word| wanted.contains(&word.as_str()))
    }

    fn pair(&self, names: &[&str]) -> Option<[usize; 2]> {
        Some([self.named(names, Some(["l", "left"]))?, self.named(names, Some(["r", "right"]))?])
    }

    /// The highest bone of that name on that side. A hand or a foot with under three ancestors is a control.
    fn named(&self, names: &[&str], side: Option<[&str; 2]>) -> Option<usize> {
        let has_name = |bone: usize| {
            let Some(side) = side else { return self.has_word(bone, names) };
            let is_joined = |word: &String| {
                side.iter().any(|it| word.strip_prefix(it).is_some_and(|it| names.contains(&it)))
            };
            self.has_word(bone, names) && self.has_word(bone, &side)
                || self.words[bone].iter().any(is_joined)
        };
        let found =
            (0..self.bones.len()).filter(|it| has_name(*it) && !self.has_word(*it, CONTROLS));
        let depths = found.map(|bone| (self.line(bone).count(), bone));
        depths.filter(|(depth, _)| *depth > 3 || side.is_none()).min().map(|(_, bone)| bone)
    }

    fn limb(&self, trunk: usize, end: usize) -> Option<Limb> {
        // A bone that differs from its parent only by a number goes on with the same part.
        let is_joint = |bone: &usize| {
            let parent = self.bones[*bone].parent;
            !self.has_word(*bone, TWISTS)
                && parent.is_none_or(|it| self.words[it] != self.words[*bone])
        };
        let mut joints = self.line(end).skip(1).take_while(|bone| *bone != trunk).filter(is_joint);
        let (lower, upper) = (joints.next()?, joints.next()?);
        Some(Limb { base: joints.next(), upper, lower, end })
    }
}

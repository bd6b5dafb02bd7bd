//! The library's entry point, and all of its `unsafe` code.
//!
//! gdext registers every `#[func]` as it stands, but Godot 4.8 refuses a method that shadows an
//! inherited one. So Godot calls us first, and we hand gdext a `register_method` of our own in place
//! of the engine's, which leaves the body's 21 such methods out there.
//!
//! One call goes the other way, past gdext to the engine: see `EnumGetter`.

use std::ffi::{CStr, c_char, c_void};
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::{CharacterBody3D, Os};
use godot::init::GdextBuild;
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::sys;

use crate::{body, volumes, zones};

/// Set to 0, it leaves the shadowing methods out on every engine.
const STOCK_NAMES: &str = "GRAVITY_CONTROLLER_STOCK_NAMES";

struct GravityController;

// SAFETY: the library keeps to gdext's own rules.
#[gdextension(entry_symbol = gravity_controller_gdext_init)]
unsafe impl ExtensionLibrary for GravityController {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Servers {
            gravity_core::fault::install_hook();
            // One library serves the editor and the game, so the F1 help is in both on purpose.
            const QUIET: &str = "GDRUST_SUPPRESSED_WARNINGS";
            let others = Os::singleton().get_environment(QUIET);
            Os::singleton().set_environment(QUIET, &format!("{others},RegisterDocsInExport"));
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            body::shut_down();
            volumes::shut_down();
            zones::shut_down();
        }
    }
}

type RegisterMethod = sys::GDExtensionInterfaceClassdbRegisterExtensionClassMethod;

static ENGINE_GET_PROC_ADDRESS: OnceLock<sys::GDExtensionInterfaceGetProcAddress> = OnceLock::new();
static ENGINE_REGISTER_METHOD: OnceLock<RegisterMethod> = OnceLock::new();

/// The `entry_symbol` of the `.gdextension` file.
#[unsafe(no_mangle)]
unsafe extern "C" fn gravity_controller_init(
    engine: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    ENGINE_GET_PROC_ADDRESS.get_or_init(|| engine);
    // SAFETY: the arguments are Godot's, but for a function that answers as Godot's does.
    unsafe { gravity_controller_gdext_init(Some(get_proc_address), library, initialization) }
}

unsafe extern "C" fn get_proc_address(name: *const c_char) -> sys::GDExtensionInterfaceFunctionPtr {
    type Untyped = unsafe extern "C" fn();
    // SAFETY: `name` is a C string, and the interface function of that name has this type.
    unsafe {
        let function = (*ENGINE_GET_PROC_ADDRESS.get()?)?(name)?;
        if CStr::from_ptr(name) != c"classdb_register_extension_class_method" {
            return Some(function);
        }
        ENGINE_REGISTER_METHOD
            .get_or_init(|| std::mem::transmute::<Untyped, RegisterMethod>(function));
        Some(std::mem::transmute::<RegisterMethod, Untyped>(register_method))
    }
}

unsafe extern "C" fn register_method(
    library: sys::GDExtensionClassLibraryPtr,
    class: sys::GDExtensionConstStringNamePtr,
    method: *const sys::GDExtensionClassMethodInfo,
) {
    // SAFETY: gdext passes pointers that are valid for this call, and `StringName` is a transparent
    // wrapper of the engine's own.
    unsafe {
        let method = *method;
        if is_left_out(&*class.cast(), &*method.name.cast()) {
            return;
        }
        if let Some(register) = ENGINE_REGISTER_METHOD.get() {
            register(library, class, &method);
        }
    }
}

fn is_left_out(class: &StringName, method: &StringName) -> bool {
    *class == "GravityCharacterBody3D"
        && (GdextBuild::since_api("4.8") || Os::singleton().get_environment(STOCK_NAMES) == "0")
        && body::SHADOWING_METHODS.iter().any(|name| *method == *name)
}

/// A getter of one of `CharacterBody3D`'s enums. A script may set those to any number, on which
/// gdext's own getter panics. `Object::get` costs ten times as much, and calls a script's `_get`.
pub struct EnumGetter {
    name: &'static str,
    /// The engine's hash of the method's signature, from `extension_api.json`.
    hash: i64,
    method: AtomicPtr<c_void>,
}

pub static MOTION_MODE: EnumGetter = EnumGetter::new("get_motion_mode", 3_529_553_604);
pub static PLATFORM_ON_LEAVE: EnumGetter = EnumGetter::new("get_platform_on_leave", 996_491_171);

impl EnumGetter {
    const fn new(name: &'static str, hash: i64) -> Self {
        Self { name, hash, method: AtomicPtr::new(std::ptr::null_mut()) }
    }

    /// Returns `None` for a number that is none of the enum's constants.
    #[inline]
    pub fn get<E: EngineEnum>(&self, body: &Gd<CharacterBody3D>) -> Option<E> {
        let known = Some(self.method.load(Relaxed)).filter(|method| !method.is_null());
        let (method, mut value) = (known.or_else(|| self.look_up())?, 0_i64);
        // SAFETY: the object is alive and of the method's class. The method takes no argument, and
        // the engine returns every enum as 64 bits.
        unsafe {
            let id = body.instance_id_unchecked().to_i64() as u64;
            let object = sys::interface_fn!(object_get_instance_from_id)(id);
            (!object.is_null()).then_some(())?;
            let call = sys::interface_fn!(object_method_bind_ptrcall);
            call(method.cast(), object, std::ptr::null(), (&raw mut value).cast());
        }
        E::try_from_ord(value.try_into().ok()?)
    }

    #[cold]
    fn look_up(&self) -> Option<*mut c_void> {
        let [class, name] = ["CharacterBody3D", self.name].map(StringName::from);
        // SAFETY: `StringName` is a transparent wrapper of the engine's own.
        let method = unsafe {
            let find = sys::interface_fn!(classdb_get_method_bind);
            find((&raw const class).cast(), (&raw const name).cast(), self.hash).cast_mut().cast()
        };
        self.method.store(method, Relaxed);
        (!method.is_null()).then_some(method)
    }
}

#!/usr/bin/env bash
# Builds a headless Windows debug template of Godot, for `cargo xtask platforms` to run under Wine.
#
# The argument is a folder that holds Debian's unpacked source packages of godot, zlib, libzstd,
# mbedtls and libpng1.6. The result is godot.exe in that folder. A build that was stopped resumes.
# It is unoptimised and has three modules, to build quickly: it is for tests, not for games.
set -euo pipefail
cd "$1"
top=$PWD
godot=$(echo "$top"/godot-4*/)

# Debian strips these libraries from Godot's tree, and has no Windows builds of them all.
restore_libraries() {
  local to=$godot/thirdparty
  mkdir -p "$to"/{zlib,libpng,certs,mbedtls,zstd}
  touch "$to/certs/ca-bundle.crt"
  cp zlib-*/*.[ch] "$to/zlib"
  cp -r libzstd-*/lib/* "$to/zstd"
  cp -r libpng1.6-*/{*.[ch],intel} "$to/libpng"
  cp libpng1.6-*/scripts/pnglibconf.h.prebuilt "$to/libpng/pnglibconf.h"
  cp -r mbedtls-*/{include,library} "$to/mbedtls"
  printf '#define MBEDTLS_%s\n' AES_C BASE64_C CIPHER_MODE_CBC CIPHER_MODE_CFB CTR_DRBG_C \
    ENTROPY_C NO_PLATFORM_ENTROPY MD_C MD5_C SHA1_C SHA256_C PLATFORM_C \
    >"$to/mbedtls/include/godot_core_mbedtls_config.h"
  printf '#include "%s.c"\n' platform_util platform \
    >"$to/mbedtls/library/godot_core_mbedtls_platform.c"
}

# gdext looks up every method of every standard class when it starts, and this engine lacks many
# classes. They get a pointer that would crash if it were called, so the library needs no change.
tolerate_missing_classes() {
  sed -i '/^static GDExtensionMethodBindPtr gdextension_classdb_get_method_bind/,/^}/ {
    s/ERR_FAIL_NULL_V(mb, nullptr);/if (!mb) { return (GDExtensionMethodBindPtr)16; }/
  }' "$godot/core/extension/gdextension_interface.cpp"
}

# Compiles Jolt as one file, and its module as another, so that their headers are parsed once.
join_jolt_sources() {
  cd "$godot/modules/jolt_physics"
  grep -q joined_module SCsub && return
  # Leaves out clang's cpuid.h, which declares a function that MinGW 10 has too.
  echo '#define __CPUID_H' | tee joined_library.cc >joined_module.cc
  sed -n 's|^    "\(Jolt/.*\.cpp\)",$|#include "\1"|p' SCsub >>joined_library.cc
  printf '#include "%s"\n' *.cpp {joints,misc,objects,shapes,spaces}/*.cpp >>joined_module.cc
  sed -i -e 's/(thirdparty_obj, thirdparty_sources)/(thirdparty_obj, "joined_library.cc")/' \
    -e 's/(module_obj, "\*.cpp")/(module_obj, "joined_module.cc")/' \
    -e '/(module_obj, "[a-z]*\/\*.cpp")/d' SCsub
}

# Godot expects clang under MinGW's names.
name_the_compiler() {
  mkdir -p mingw/bin
  for tool in clang clang++; do
    printf '#!/bin/sh\nexec %s-19 --target=x86_64-w64-mingw32 "$@"\n' $tool \
      >mingw/bin/x86_64-w64-mingw32-$tool
  done
  chmod +x mingw/bin/*clang*
  for tool in ar ranlib; do
    ln -sf "$(command -v llvm-$tool-19)" mingw/bin/x86_64-w64-mingw32-$tool
  done
  for tool in windres objcopy strip dlltool; do
    ln -sf "$(command -v x86_64-w64-mingw32-$tool)" mingw/bin/
  done
}

restore_libraries
tolerate_missing_classes
(join_jolt_sources)
name_the_compiler

# SIZE_EXTRA turns off forced inlining, which an unoptimised build only pays for.
scons -C "$godot" -j"$(nproc)" platform=windows arch=x86_64 target=template_debug \
  use_llvm=yes mingw_prefix="$top/mingw" linkflags="-fuse-ld=lld -pthread" cppdefines=SIZE_EXTRA \
  optimize=none debug_symbols=no lto=none scu_build=yes scu_limit=1024 warnings=no progress=no \
  windows_subsystem=console disable_path_overrides=no vulkan=no d3d12=no opengl3=no accesskit=no \
  sdl=no brotli=no builtin_certs=no disable_advanced_gui=yes disable_physics_2d=yes \
  disable_navigation_2d=yes disable_navigation_3d=yes disable_xr=yes \
  modules_enabled_by_default=no module_gdscript_enabled=yes module_jolt_physics_enabled=yes \
  module_godot_physics_3d_enabled=yes
mv "$godot"/bin/godot.windows.*.exe godot.exe

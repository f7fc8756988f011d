# shellcheck shell=sh
# launch FILE PROGRAM [TEST...]: runs a file of Python tests as root in a throwaway machine.
launch() {
  tests=$(cd "$(dirname "$0")/.." && pwd)
  file=$tests/$1 program=$(realpath "$2")
  shift 2
  "$tests/throwaway" true 2>/dev/null || { echo 'skipped: this needs root and overlay mounts'; exit 77; }
  exec "$tests/throwaway" env PROGRAM="$program" IN_THROWAWAY=1 PYTHONPATH="$tests/scripts/agent" python3 -B "$file" "$@"
}

# Calls a function that examples replace.
class demo::stubbed {
  notify { 'answer': message => demo_old('x') }
}

# How a prop looks, and who has it. Its place and size are in Objects, under its name.

string name
string shape    # "box", "sphere" or "cylinder"
string model    # A glTF file in the show's asset folder, drawn in place of the shape; may be empty
string colour   # Such as "#c08040"
string held_by  # Who may pick it up: "everyone", "performers" or "nobody"
string holder   # Name on stage of whoever has it; empty if it is free
string group    # Props with the same one move and scale together; empty if it is alone

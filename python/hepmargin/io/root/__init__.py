"""ROOT's TTree and RNTuple, through uproot."""

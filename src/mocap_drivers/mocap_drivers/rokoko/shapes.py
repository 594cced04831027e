"""ARKit's 52 blend shapes, which Rokoko's face capture sends from 0 to 100."""

_PAIRED = (
    *("eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp", "eyeSquint", "eyeWide"),
    *("browDown", "browOuterUp", "cheekSquint", "noseSneer", "jaw", "mouth", "mouthSmile"),
    *("mouthFrown", "mouthDimple", "mouthStretch", "mouthPress", "mouthLowerDown", "mouthUpperUp"),
)
_SINGLE = (
    *("browInnerUp", "cheekPuff", "jawForward", "jawOpen", "mouthClose", "mouthFunnel"),
    *("mouthPucker", "mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    "tongueOut",
)
SHAPES = (*(shape + side for shape in _PAIRED for side in ("Left", "Right")), *_SINGLE)
FULL = 100.0

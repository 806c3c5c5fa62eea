"""The programs that draw a scan, in the GLSL that every desktop driver has."""

POINTS = (
    """#version 120
    attribute vec3 position;
    attribute vec4 color;  // with the intensity last
    uniform mat4 clip_from_world;
    uniform vec4 heights;  // the ends of the colour scale, then of what is shown
    uniform vec4 coloring;  // one of these is 1, in the order of `COLORINGS`
    uniform vec3 ramp[8];
    uniform vec3 size;  // in pixels a metre away, and its least and most
    varying vec3 shown;
    void main() {
        float height = (position.z - heights.x) / (heights.y - heights.x);
        float stop = 6.999 * clamp(coloring.y * height + coloring.z * color.a, 0.0, 1.0);
        vec3 scale = mix(ramp[int(stop)], ramp[int(stop) + 1], fract(stop));
        shown = coloring.x * color.rgb + (coloring.y + coloring.z) * scale + coloring.w * 0.45;
        bool is_clipped = position.z < heights.z || position.z > heights.w;
        gl_Position = is_clipped ? vec4(2, 2, 2, 1) : clip_from_world * vec4(position, 1);
        gl_PointSize = clamp(size.x / gl_Position.w, size.y, size.z);
    }""",
    """#version 120
    varying vec3 shown;
    void main() { gl_FragColor = vec4(shown, 1); }""",
)

_DEPTH = """#version 120
    uniform sampler2D depths;
    uniform vec2 pixel;
    uniform vec4 lens;  // the projection's x and y scales, and its two terms for depth
    float depth_at(vec2 place) {
        return lens.w / (2.0 * texture2D(depths, place).r - 1.0 + lens.z);
    }
"""

_FLAT = """#version 120
    attribute vec2 position;
    void main() { gl_Position = vec4(position, 0, 1); }"""

VEIL = (
    _FLAT,
    """#version 120
    uniform vec4 color;
    void main() { gl_FragColor = color; }""",
)

SHADE = (
    _FLAT,
    _DEPTH
    + """
    uniform float reach;
    // Eye-dome lighting: a point is the darker the more its neighbours stand in front of it.
    void main() {
        vec2 here = gl_FragCoord.xy * pixel;
        vec2 x = vec2(reach * pixel.x, 0), y = vec2(0, reach * pixel.y);
        float depth = depth_at(here);
        vec4 others = vec4(
            depth_at(here - x), depth_at(here + x), depth_at(here - y), depth_at(here + y)
        );
        float behind = dot(min(max(1.0 - others / depth, 0.0), 0.012), vec4(1));
        float is_drawn = step(texture2D(depths, here).r, 0.9999999);
        gl_FragColor = vec4(0, 0, 0, is_drawn * min(26.0 * behind, 0.6));
    }""",
)

TINT = (
    """#version 120
    attribute vec2 position;
    attribute vec4 color, along, across, up;  // the rows of box-from-view, to a cube of -1 to 1
    varying vec4 tint, x, y, z;
    void main() {
        tint = color; x = along; y = across; z = up;
        gl_Position = vec4(position, 0, 1);
    }""",
    _DEPTH
    + """
    varying vec4 tint, x, y, z;
    void main() {
        vec2 here = gl_FragCoord.xy * pixel;
        float depth = depth_at(here);
        vec4 point = vec4((2.0 * here - 1.0) / lens.xy * depth, -depth, 1);
        vec3 own = abs(vec3(dot(x, point), dot(y, point), dot(z, point)));
        gl_FragColor = vec4(tint.rgb, tint.a * step(max(own.x, max(own.y, own.z)), 1.0));
    }""",
)

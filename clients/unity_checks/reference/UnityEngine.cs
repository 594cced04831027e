// The part of Unity's API that the package uses: declarations only, for the compiler.
// Each must match Unity 2021.3 and 6, and not be obsolete in either.
using System;
using System.Collections;

namespace UnityEngine
{
    public class Object
    {
        public extern string name { get; set; }
        public static extern void Destroy(Object obj);
        public static extern T Instantiate<T>(T original, Transform parent) where T : Object;
        public static extern bool operator ==(Object x, Object y);
        public static extern bool operator !=(Object x, Object y);
        public override extern bool Equals(object other);
        public override extern int GetHashCode();
    }

    public sealed class GameObject : Object
    {
        public extern GameObject(string name);
        public extern Transform transform { get; }
        public extern bool activeInHierarchy { get; }
        public static extern GameObject CreatePrimitive(PrimitiveType type);
        public extern void SetActive(bool value);
        public extern Component AddComponent(Type componentType);
        public extern T AddComponent<T>() where T : Component;
        public extern T GetComponent<T>();
        public extern T GetComponentInChildren<T>();
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
    }

    public class Component : Object
    {
        public extern Transform transform { get; }
        public extern GameObject gameObject { get; }
        public extern T GetComponentInChildren<T>();
        public extern T GetComponentInParent<T>();
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
    }

    public class Behaviour : Component
    {
        public extern bool enabled { get; set; }
        public extern bool isActiveAndEnabled { get; }
    }

    public class MonoBehaviour : Behaviour
    {
        public extern Coroutine StartCoroutine(IEnumerator routine);
        public extern void StopAllCoroutines();
    }

    public class YieldInstruction { }

    public sealed class Coroutine : YieldInstruction { }

    public class AsyncOperation : YieldInstruction { }

    public class Physics
    {
        public static extern void SyncTransforms();
    }

    public class Collider : Component { }

    public class Transform : Component
    {
        public extern Vector3 position { get; set; }
        public extern Quaternion rotation { get; set; }
        public extern Quaternion localRotation { get; set; }
        public extern Vector3 localScale { get; set; }
        public extern void SetParent(Transform parent, bool worldPositionStays);
        public extern void SetPositionAndRotation(Vector3 position, Quaternion rotation);
        public extern void LookAt(Vector3 worldPosition);
        public extern Vector3 TransformPoint(Vector3 position);
        public extern Vector3 InverseTransformPoint(Vector3 position);
    }

    public class Animator : Behaviour
    {
        public extern bool isHuman { get; }
        public extern AnimatorCullingMode cullingMode { get; set; }
        public extern Transform GetBoneTransform(HumanBodyBones humanBoneId);
    }

    public sealed class Camera : Behaviour
    {
        public static extern Camera main { get; }
    }

    public class Renderer : Component
    {
        public extern bool enabled { get; set; }
        public extern Material material { get; set; }
        public extern Material sharedMaterial { get; set; }
        public extern void SetPropertyBlock(MaterialPropertyBlock properties);
    }

    public class SkinnedMeshRenderer : Renderer
    {
        public extern Mesh sharedMesh { get; set; }
        public extern void SetBlendShapeWeight(int index, float value);
    }

    public sealed class Mesh : Object
    {
        public extern int blendShapeCount { get; }
        public extern string GetBlendShapeName(int shapeIndex);
        public extern int GetBlendShapeFrameCount(int shapeIndex);
        public extern float GetBlendShapeFrameWeight(int shapeIndex, int frameIndex);
    }

    public class Material : Object
    {
        public extern Texture mainTexture { get; set; }
    }

    public sealed class MaterialPropertyBlock
    {
        public extern MaterialPropertyBlock();
        public extern void SetColor(string name, Color value);
    }

    public class Texture : Object { }

    public sealed class Texture2D : Texture
    {
        public extern Texture2D(int width, int height);
    }

    public static class ImageConversion
    {
        public static extern bool LoadImage(this Texture2D tex, byte[] data);
    }

    public sealed class AudioSettings
    {
        public static extern int outputSampleRate { get; }
    }

    public sealed class AudioClip : Object
    {
        public extern int samples { get; }
        public extern int channels { get; }
        public extern int frequency { get; }
        public static extern AudioClip Create(string name, int lengthSamples, int channels, int frequency, bool stream);
        public extern bool GetData(float[] data, int offsetSamples);
        public extern bool SetData(float[] data, int offsetSamples);
    }

    public class AudioBehaviour : Behaviour { }

    public sealed class AudioListener : AudioBehaviour
    {
        public static extern bool pause { get; set; }
    }

    public sealed class AudioSource : AudioBehaviour
    {
        public extern AudioClip clip { get; set; }
        public extern bool loop { get; set; }
        public extern int priority { get; set; }
        public extern float dopplerLevel { get; set; }
        public extern float minDistance { get; set; }
        public extern float spatialBlend { get; set; }
        public extern bool spatializePostEffects { get; set; }
        public extern bool isPlaying { get; }
        public extern void Play();
        public extern void Stop();
    }

#if !UNITY_WEBGL // Its players lack the class.
    public sealed class Microphone
    {
        public static extern string[] devices { get; }
        public static extern AudioClip Start(string deviceName, bool loop, int lengthSec, int frequency);
        public static extern void End(string deviceName);
        public static extern bool IsRecording(string deviceName);
        public static extern int GetPosition(string deviceName);
        public static extern void GetDeviceCaps(string deviceName, out int minFreq, out int maxFreq);
    }
#endif

    public struct Color
    {
        public extern Color(float r, float g, float b);
    }

    public sealed class Screen
    {
        public static extern int width { get; }
    }

    public struct Vector3
    {
        public float x, y, z;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 one { get; }
        public static extern Vector3 operator *(Vector3 a, float d);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public extern Quaternion(float x, float y, float z, float w);
        public static extern Quaternion Inverse(Quaternion rotation);
        public static extern Quaternion operator *(Quaternion lhs, Quaternion rhs);
    }

    public struct Rect
    {
        public extern Rect(float x, float y, float width, float height);
    }

    public class Application
    {
        public static extern string persistentDataPath { get; }
        public static extern bool runInBackground { get; set; }
        public static extern AsyncOperation RequestUserAuthorization(UserAuthorization mode);
    }

    public class Time
    {
        public static extern double realtimeSinceStartupAsDouble { get; }
    }

    public class Debug
    {
        public static extern void Log(object message);
        public static extern void LogWarning(object message, Object context);
        public static extern void LogError(object message, Object context);
    }

    public class GUI
    {
        public static extern void Label(Rect position, string text);
    }

    public enum PrimitiveType { Sphere = 0, Cylinder = 2, Cube = 3, Plane = 4 }

    public enum UserAuthorization { Microphone = 2 }

    public enum AnimatorCullingMode { AlwaysAnimate = 0 }

    public enum HumanBodyBones
    {
        Hips = 0, LeftUpperLeg = 1, RightUpperLeg = 2, LeftLowerLeg = 3, RightLowerLeg = 4,
        LeftFoot = 5, RightFoot = 6, Spine = 7, Chest = 8, UpperChest = 54, Neck = 9, Head = 10,
        LeftShoulder = 11, RightShoulder = 12, LeftUpperArm = 13, RightUpperArm = 14,
        LeftLowerArm = 15, RightLowerArm = 16, LeftHand = 17, RightHand = 18,
        LeftToes = 19, RightToes = 20, LeftThumbProximal = 24, RightThumbProximal = 39,
    }

    public sealed class AddComponentMenu : Attribute
    {
        public extern AddComponentMenu(string menuName);
    }

    [AttributeUsage(AttributeTargets.Class)]
    public class DefaultExecutionOrder : Attribute
    {
        public extern DefaultExecutionOrder(int order);
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DisallowMultipleComponent : Attribute { }

    [AttributeUsage(AttributeTargets.Field)]
    public abstract class PropertyAttribute : Attribute { }

    public class TooltipAttribute : PropertyAttribute
    {
        public extern TooltipAttribute(string tooltip);
    }

    public sealed class RangeAttribute : PropertyAttribute
    {
        public extern RangeAttribute(float min, float max);
    }

    public sealed class MinAttribute : PropertyAttribute
    {
        public extern MinAttribute(float min);
    }
}

namespace UnityEngine.Android
{
    public struct Permission
    {
        public const string Microphone = "android.permission.RECORD_AUDIO";
        public static extern bool HasUserAuthorizedPermission(string permission);
        public static extern void RequestUserPermission(string permission);
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T0>(T0 arg0);

    public class UnityEvent
    {
        public extern UnityEvent();
        public extern void Invoke();
    }

    public class UnityEvent<T0>
    {
        public extern UnityEvent();
        public extern void AddListener(UnityAction<T0> call);
        public extern void Invoke(T0 arg0);
    }
}
